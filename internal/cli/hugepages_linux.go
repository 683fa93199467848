package cli

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages marks the stretch of addresses that the heap will grow into. Most distributions give huge pages
// only where asked, and Go never asks. Walks over a large program jump all over its text, and take up to a third less time with them.
func preferHugePages(bytes int64) {
	// The slice is never touched, so it takes no memory, and the advice outlasts it.
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // a kernel without them is only slower
	runtime.GC()
}
