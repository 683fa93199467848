package hlo

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/zeebo/xxh3"

	"xladump/internal/hlo/handwritten"
)

// Parser parses modules. Most passes touch few computations, so it parses each
// distinct computation once, for as long as some module still holds it. The
// zero value is ready, and may be used from several goroutines.
type Parser struct {
	mu      sync.Mutex
	chunks  map[Digest]weak.Pointer[chunk]
	sweepAt int

	versions versions
	blocks   freeList[[]byte] // for hashing
	buffers  freeList[[]byte] // for splitting; each grows to the largest computation
	scratch  freeList[computationParser]
}

// freeList is a sync.Pool that garbage collection does not empty. Growing
// these buffers again after each collection took a tenth of the time.
type freeList[T any] struct {
	mu   sync.Mutex
	free []*T
}

func (l *freeList[T]) get() *T {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.free) == 0 {
		return new(T)
	}
	item := l.free[len(l.free)-1]
	l.free = l.free[:len(l.free)-1]
	return item
}

func (l *freeList[T]) put(item *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free = append(l.free, item)
}

// chunk is a stretch of text that seems to end where a computation does.
type chunk struct {
	text         string
	once         sync.Once
	computations []*Computation
	err          *SyntaxError
}

// Parse parses one module.
func Parse(text string) (*Module, error) { return new(Parser).Read(strings.NewReader(text)) }

// Read parses a snapshot that XLA printed, on several cores if it is large. An
// error in the text is a [*SyntaxError]. A snapshot that has been edited or
// pasted is read too, but must have kept its header and its ENTRY.
func (p *Parser) Read(r io.Reader) (*Module, error) {
	m, err := p.readPrinted(r)
	if err == nil {
		return m, nil
	}
	syntax, ok := errors.AsType[*SyntaxError](err)
	if !ok || m == nil {
		return nil, err
	}
	m, err = p.readRewritten(m.Text(), true, m.Digest)
	if err != nil && syntax.Truncated {
		return nil, syntax
	}
	return m, err
}

// readPrinted parses text that has XLA's own form. With a syntax error, it returns a module that has only the text.
func (p *Parser) readPrinted(r io.Reader) (*Module, error) {
	m := &Module{}
	var (
		head     preambleReader
		workers  sync.WaitGroup
		batch    []*chunk
		unparsed int
		cores    = make(chan struct{}, runtime.GOMAXPROCS(0)-1)
	)
	digest, err := p.split(r, func(text []byte, last bool) {
		if m.preamble == "" {
			text = head.read(m, text, last)
		}
		if m.preamble == "" {
			return
		}
		c, isNew := p.intern(text)
		m.chunks = append(m.chunks, c)
		if isNew {
			batch = append(batch, c)
			unparsed += len(text)
		}
		if unparsed >= readSize {
			full := batch
			select {
			case cores <- struct{}{}:
				workers.Go(func() { p.parseChunks(full); <-cores })
			default:
				p.parseChunks(full) // every core is busy, and the text is still in this one's cache
			}
			batch = nil
			unparsed = 0
		}
	})
	p.parseChunks(batch)
	workers.Wait()
	if err != nil {
		return nil, err
	}
	m.Digest = digest
	if head.err != nil {
		m.preamble = plainText(head.text)
		return m, head.err
	}
	if err := p.assemble(m); err != nil {
		return m, err
	}
	return m.withoutAddresses(), nil
}

// split streams r to emit in chunks, which are valid only during the call.
func (p *Parser) split(r io.Reader, emit func(text []byte, last bool)) (Digest, error) {
	pooled := p.buffers.get()
	defer p.buffers.put(pooled)
	blocks := blockReader{r: r}
	buffer := (*pooled)[:0]
	searched := 0
	for first := true; ; first = false {
		var err error
		buffer, err = blocks.appendBlock(buffer)
		*pooled = buffer
		if err != nil {
			return Digest{}, err
		}
		if first && !blocks.atEnd && !mayBeHLO(buffer) {
			return Digest{}, &SyntaxError{Cause: notHLO} // before a large file of another kind is read whole
		}
		start := 0
		for {
			end, found := chunkEnd(buffer, searched)
			searched = end
			if !found {
				break
			}
			emit(buffer[start:end], false)
			start = end
		}
		if blocks.atEnd {
			emit(buffer[start:], true)
			return blocks.digest, nil
		}
		if start > 0 {
			buffer = buffer[:copy(buffer, buffer[start:])]
			searched -= start
		}
	}
}

// chunkEnd finds the end of the next line that looks like a computation's last.
// With none, it returns where to search again once there is more text.
func chunkEnd(text []byte, from int) (end int, found bool) {
	for {
		length := bytes.IndexByte(text[from:], '\n')
		if length < 0 {
			return len(text), false
		}
		next := from + length + 1
		if next+2 >= len(text) {
			return next - 1, false
		}
		from = next
		if text[next] != '}' {
			continue
		}
		switch text[next+1] {
		case '\n':
			return next + 2, true
		case '\r', ' ', ',':
			// The last line of an instruction can begin with a brace too.
			line := text[next:min(next+200, len(text))]
			length := bytes.IndexByte(line, '\n')
			if length >= 0 && (line[1] != ',' || bytes.HasPrefix(line, []byte("}, execution_thread"))) {
				return next + length + 1, true
			}
		}
	}
}

// plainText copies text, with Unix line ends and with no spaces but plain ones.
func plainText(text []byte) string {
	plain := string(text)
	if strings.IndexByte(plain, '\r') >= 0 {
		plain = strings.ReplaceAll(plain, "\r\n", "\n")
	}
	return handwritten.PlainSpaces(plain)
}

// intern returns the one chunk with this text.
func (p *Parser) intern(text []byte) (c *chunk, isNew bool) {
	key := xxh3.Hash128(text)
	p.mu.Lock()
	c = p.chunks[key].Value()
	p.mu.Unlock()
	if c != nil {
		return c, false
	}
	fresh := &chunk{text: plainText(text)} // copied without the lock, as it can be megabytes
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.chunks[key].Value(); c != nil {
		return c, false
	}
	if p.chunks == nil {
		p.chunks = map[Digest]weak.Pointer[chunk]{}
	}
	if len(p.chunks) >= p.sweepAt {
		maps.DeleteFunc(p.chunks, func(_ Digest, c weak.Pointer[chunk]) bool { return c.Value() == nil })
		p.sweepAt = 2*len(p.chunks) + 1<<14
	}
	p.chunks[key] = weak.Make(fresh)
	return fresh, true
}

func (p *Parser) parseChunks(chunks []*chunk) {
	scratch := p.scratch.get()
	defer p.scratch.put(scratch)
	scratch.versions = &p.versions
	for _, c := range chunks {
		c.once.Do(func() { c.computations, c.err = scratch.parseAll(c.text) })
	}
}

// assemble gathers the chunks' computations. A chunk that parses from a true
// start also has a true end. One that does not may have been cut inside a
// string, so the text from there on is parsed again as a whole.
func (p *Parser) assemble(m *Module) *SyntaxError {
	p.parseChunks(m.chunks) // waits for those that other reads have begun
	offset := len(m.preamble)
	for _, c := range m.chunks {
		if c.err == nil {
			m.Computations = append(m.Computations, c.computations...)
			offset += len(c.text)
			continue
		}
		text := m.Text()
		rest, err := new(computationParser).parseAll(text[offset:])
		if err != nil {
			err.Line = 1 + strings.Count(text[:offset+err.offset], "\n")
			return err
		}
		m.Computations = append(m.Computations, rest...)
		break
	}
	if err := m.link(); err != nil {
		return err
	}
	m.complete()
	return nil
}

// complete works out all that follows from a module's header and linked computations.
func (m *Module) complete() {
	m.Fingerprint = Fingerprint{}
	m.fingerprint()
	m.respelled = sync.OnceValue(m.respell)
	m.owners = sync.OnceValue(m.listOwners)
	m.frames = sync.OnceValue(m.parseFrames)
	m.byName = sync.OnceValue(m.indexNames)
	m.callsTo = sync.OnceValue(m.listCalls)
	m.hiddenShapes = sync.OnceValue(m.listHiddenShapes)
	m.tripCounts = new(sync.Map)
	m.elements = new(sync.Map)
	m.values = sync.OnceValue(func() *Values { return m.number(false) })
}
