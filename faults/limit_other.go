//go:build !linux

package main

import "errors"

const (
	openFiles = iota
	fileSize
)

func exhaust(int, int) (func() error, error) { return nil, errors.New("this fault needs Linux") }
