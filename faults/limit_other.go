//go:build !linux

package main

import (
	"errors"
	"os"
)

const (
	openFiles = iota
	fileSize
)

var errProcessGone = os.ErrProcessDone

func exhaust(int, int) (func() error, error) { return nil, errors.New("this fault needs Linux") }
