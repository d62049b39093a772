package main

import "testing"

func TestSitesAndCheck(t *testing.T) { runScripts(t, "check", nil) }
