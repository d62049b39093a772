package decode

import "io/fs"

// ReadFile is [ReadText] for a file of files.
func ReadFile(files fs.FS, name string, limit int64) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadText(file, limit)
}
