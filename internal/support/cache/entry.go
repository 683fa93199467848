package cache

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"
)

// An entry is a checksum of all that follows it, then its key, then the value as a compressed gob.
// With the key inside, an entry that was renamed or copied over another is a miss.
const checksumSize = 16

// maxValue bounds a value before compression, and so the memory that reading an entry can take.
const maxValue = 1 << 30

func encode(key Key, value any) ([]byte, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(value); err != nil {
		return nil, err
	}
	if plain.Len() > maxValue {
		return nil, s2.ErrTooLarge
	}
	return seal(key, s2.Encode(nil, plain.Bytes())), nil
}

func seal(key Key, packed []byte) []byte {
	body := slices.Concat(key[:], packed)
	checksum := xxh3.Hash128(body).Bytes()
	return slices.Concat(checksum[:], body)
}

// decode returns nil for anything but a whole entry with this key.
func decode[T any](key Key, entry []byte) *T {
	if len(entry) < checksumSize {
		return nil
	}
	body := entry[checksumSize:]
	packed, hasKey := bytes.CutPrefix(body, key[:])
	if !hasKey || xxh3.Hash128(body).Bytes() != [checksumSize]byte(entry) {
		return nil
	}
	if size, err := s2.DecodedLen(packed); err != nil || size > maxValue {
		return nil
	}
	plain, err := s2.Decode(nil, packed)
	if err != nil {
		return nil
	}
	value := new(T)
	if gob.NewDecoder(bytes.NewReader(plain)).Decode(value) != nil {
		return nil
	}
	return value
}
