package dump

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTheSpoolWritesARepeatOnce(t *testing.T) {
	first := strings.Repeat("0123456789", compareBlock/3)
	size := int64(len(first))
	with := func(at int) string { return first[:at] + "x" + first[at+1:] }
	damage := errors.New("damaged")
	for _, c := range []struct {
		name, second string
		err          error
		written      int64
	}{
		{"a repeat", first, nil, 0},
		{"another first byte", with(0), nil, size},
		{"another byte at the start of a block", with(compareBlock), nil, size},
		{"another last byte", with(len(first) - 1), nil, size},
		{"a repeat that is cut short", first[:compareBlock+5], damage, compareBlock + 5},
		{"a repeat that is cut between blocks", first[:compareBlock], damage, compareBlock},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := newSpool()
			if err != nil {
				t.Fatal(err)
			}
			defer s.file.Close()
			if _, err := s.add(strings.NewReader(first), size); err != nil {
				t.Fatal(err)
			}
			var second io.Reader = strings.NewReader(c.second)
			if c.err != nil {
				second = io.MultiReader(second, iotest.ErrReader(c.err))
			}
			kept, err := s.add(second, size)
			if !errors.Is(err, c.err) || s.size-size != c.written || s.unpacked != 2*size {
				t.Errorf("wrote %d of %d bytes, with the error %v", s.size, s.unpacked, err)
			}
			if err := s.flush(); err != nil {
				t.Fatal(err)
			}
			r, _ := s.opener(kept)()
			if got, _ := io.ReadAll(r); string(got) != c.second {
				t.Errorf("the file reads back as %d other bytes", len(got))
			}
		})
	}
}
