package payload

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
)

// format is stored as a ciphertext's first byte.
type format byte

const (
	formatRaw     format = 1
	formatZstd    format = 2
	formatDeflate format = 3
)

const (
	// minCompressedBytes is where compressing starts to save more than it costs.
	minCompressedBytes = 512
	// DEFLATE with the dictionary makes bodies of these sizes a fifth smaller than zstd does. Smaller ones would not
	// repay the reading of the dictionary, and larger ones are past its reach.
	minDeflatedBytes, maxDeflatedBytes = 2 << 10, 32 << 10
	deflateLevel                       = 6
	// windowBytes bounds what a zstd encoder holds after a large body.
	windowBytes = 256 << 10
)

// The garbage collector empties these pools, so an idle node holds no compressor.
// No constructor can fail on fixed options, and none starts a goroutine.
var (
	buffers  = sync.Pool{New: func() any { return &bytes.Buffer{} }}
	encoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(windowBytes), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false))
		return encoder
	}}
	decoders = sync.Pool{New: func() any {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
		return decoder
	}}
	deflaters = sync.Pool{New: func() any {
		deflater, _ := flate.NewWriterDict(nil, deflateLevel, dictionary())
		return deflater
	}}
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

// compress writes to an empty buffer, which cannot fail.
func compress(out *bytes.Buffer, plain []byte, onlyZstd bool) format {
	if !onlyZstd && len(plain) >= minDeflatedBytes && len(plain) <= maxDeflatedBytes {
		deflater := deflaters.Get().(*flate.Writer)
		defer deflaters.Put(deflater)
		deflater.Reset(out)
		_, _ = deflater.Write(plain)
		_ = deflater.Close()
		return formatDeflate
	}
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	out.Write(encoder.EncodeAll(plain, out.AvailableBuffer()))
	return formatZstd
}

// decompress is given only what has been authenticated, so it needs no limit.
func decompress(f format, stored []byte) ([]byte, error) {
	switch f {
	case formatRaw:
		return stored, nil
	case formatZstd:
		decoder := decoders.Get().(*zstd.Decoder)
		defer decoders.Put(decoder)
		return decoder.DecodeAll(stored, nil)
	case formatDeflate:
		inflater := inflaters.Get().(io.ReadCloser)
		defer inflaters.Put(inflater)
		if err := inflater.(flate.Resetter).Reset(bytes.NewReader(stored), dictionary()); err != nil {
			return nil, err
		}
		return io.ReadAll(inflater)
	}
	return nil, errors.New("it has an unknown format")
}
