package hlo

import (
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"
)

// Digest identifies a text's bytes.
type Digest = xxh3.Uint128

// readSize keeps a block in the processor's cache while it is hashed and split.
const readSize = 128 << 10

// blockReader reads a text in blocks of readSize, and hashes each where it
// lies. xxh3's own streaming hash copies every byte first, and takes twice as long.
type blockReader struct {
	r      io.Reader
	digest Digest
	atEnd  bool
}

// appendBlock adds the next block to buffer. It makes room only as the text needs it, since most files are small.
func (b *blockReader) appendBlock(buffer []byte) ([]byte, error) {
	const firstRoom = 8 << 10
	start := len(buffer)
	end := start + readSize
	// Unlike io.ReadFull, this tells the end of the text from an archive that ends too soon.
	for len(buffer) < end && !b.atEnd {
		if filled := len(buffer); filled == cap(buffer) {
			buffer = slices.Grow(buffer, max(firstRoom, min(3*filled, readSize), filled/2))
		}
		n, err := b.r.Read(buffer[len(buffer):min(cap(buffer), end)])
		buffer = buffer[:len(buffer)+n]
		b.atEnd = errors.Is(err, io.EOF)
		if err != nil && !b.atEnd {
			return buffer, err
		}
	}
	block := xxh3.Hash128(buffer[start:])
	b.digest = Digest{Hi: Mix(b.digest.Hi, block.Hi), Lo: Mix(b.digest.Lo, block.Lo)}
	return buffer, nil
}

// Hash returns the Digest that Read would give, without parsing.
func (p *Parser) Hash(r io.Reader) (Digest, error) {
	block := p.blocks.get()
	defer p.blocks.put(block)
	blocks := blockReader{r: r}
	for !blocks.atEnd {
		var err error
		*block, err = blocks.appendBlock((*block)[:0])
		if err != nil {
			return Digest{}, err
		}
	}
	return blocks.digest, nil
}
