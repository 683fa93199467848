package cache

import (
	"syscall"
	"testing"
)

// A limit on the size of files stands for a full disk: the draft is made, and then cannot be written to its end.
func TestAFullDiskLeavesNoDraft(t *testing.T) {
	s := newStore(t)
	var before syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 20, Max: before.Max}))
	Put(s, KeyOf("a"), aSample())
	must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	if Get[sample](s, KeyOf("a")) != nil || len(s.names()) > 0 {
		t.Errorf("got %v", s.names())
	}
}
