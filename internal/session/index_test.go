package session_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xladump/internal/facts/lineage"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
	"xladump/internal/session/sessiontest"
	"xladump/internal/support/cache"
)

// indexed is a constructed dump of four passes, and an index that takes a dump of any size.
type indexed struct {
	*testing.T
	dump, cache string
}

func newIndexed(t *testing.T) indexed {
	t.Parallel()
	type pass = sessiontest.Pass
	chain := sessiontest.Chain
	files := sessiontest.Compilation(0, "jit_f", chain(1),
		pass{Name: "first", After: chain(2)}, pass{Name: "idle", After: chain(2)}, pass{Name: "second", After: chain(3)}, pass{Name: "third", After: chain(4)})
	x := indexed{t, sessiontest.Folder(t, files), t.TempDir()}
	sessiontest.Settle(t, x.dump)
	return x
}

func (x indexed) check(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

// with runs one command's worth of work, and returns how many bytes of snapshots it read.
func (x indexed) with(work func(*session.Session, *history.Outline)) (read int64) {
	var index session.IndexOptions
	if x.cache != "" {
		index.Store = cache.New(x.cache, 1<<20)
	}
	s := session.New(session.Options{Index: index})
	defer s.Close()
	d, err := s.Open(x.Context(), x.dump)
	x.check(err)
	work(s, s.Outline(d.Compilations[0]))
	read, _ = s.Progress()
	return read
}

func (x indexed) off() indexed { return indexed{x.T, x.dump, ""} }

func (x indexed) verdicts() (text string, read int64) {
	read = x.with(func(s *session.Session, o *history.Outline) {
		v, err := s.Verdicts(x.Context(), o)
		x.check(err)
		for _, p := range o.Points() {
			text += fmt.Sprintln(v.Snapshot(p), v.At(p).Outcome, v.At(p).Between)
		}
		text += fmt.Sprint(s.Warnings())
	})
	return text, read
}

// origins traces the result's instructions with some names, or else all. It does not count the reading of the result.
func (x indexed) origins(names ...string) (text string, read int64) {
	var result int64
	read = x.with(func(s *session.Session, o *history.Outline) {
		p, err := s.Program(x.Context(), o, "")
		x.check(err)
		result, _ = s.Progress()
		instrs := slices.DeleteFunc(slices.Collect(p.All()), func(in hlo.Instr) bool { return names != nil && !slices.Contains(names, in.Name()) })
		trails, err := p.Trace(x.Context(), lineage.Request{Instrs: instrs})
		x.check(err)
		for _, in := range instrs {
			text += fmt.Sprintln(in.Name(), trails.Of(in).Outcome().Origin())
		}
		text += fmt.Sprint(trails.Notes)
	})
	return text, read - result
}

// agree fails unless the answers are those without an index, twice over. It returns them, and what the first verdicts read.
func (x indexed) agree() (answers string, read int64) {
	x.Helper()
	wantVerdicts, _ := x.off().verdicts()
	wantOrigins, _ := x.off().origins()
	for range 2 {
		verdicts, bytes := x.verdicts()
		origins, _ := x.origins()
		if verdicts != wantVerdicts || origins != wantOrigins {
			x.Errorf("got\n%s\n%s\nwant\n%s\n%s", verdicts, origins, wantVerdicts, wantOrigins)
		}
		read = max(read, bytes)
	}
	return wantVerdicts + wantOrigins, read
}

func (x indexed) entries() []string {
	paths, _ := filepath.Glob(filepath.Join(x.cache, "*", "*"))
	return paths
}

func (x indexed) fileAfter(pass string) string {
	paths, _ := filepath.Glob(filepath.Join(x.dump, "*after_"+pass+".*"))
	return paths[0]
}

// edit gives a file another program of the same size, and puts its time back.
func (x indexed) edit(path string) {
	info, err := os.Stat(path)
	x.check(err)
	text, err := os.ReadFile(path)
	x.check(err)
	x.check(os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "f32", "f64")), 0o600))
	x.check(os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func TestASecondQuestionReadsNoHistory(t *testing.T) {
	x := newIndexed(t)
	_, cold := x.agree()
	_, forVerdicts := x.verdicts()
	_, forOrigins := x.origins()
	if cold == 0 || forVerdicts != 0 || forOrigins != 0 {
		t.Errorf("read %d bytes at first, and then %d and %d", cold, forVerdicts, forOrigins)
	}
}

func TestALongerTraceGoesOnFromWhereTheKeptOneEnded(t *testing.T) {
	x := newIndexed(t)
	var root string
	x.off().with(func(s *session.Session, o *history.Outline) {
		m, err := s.LoadAt(t.Context(), o, o.End())
		x.check(err)
		root = m.Root(m.Entry).Name()
	})
	x.origins(root)
	short := len(x.entries())
	want, _ := x.off().origins()
	if got, _ := x.origins(); got != want || short == 0 || len(x.entries()) <= short {
		t.Errorf("with %d entries and then %d, got\n%s\nwant\n%s", short, len(x.entries()), got, want)
	}
}

func TestAWalkSkipsFilesKnownToRepeat(t *testing.T) {
	x := newIndexed(t)
	walk := func(s *session.Session, o *history.Outline) {
		_, err := s.Judge(t.Context(), o, nil)
		x.check(err)
	}
	var distinct int
	for n := 1; n <= 4; n++ {
		distinct += len(sessiontest.Chain(n))
	}
	cold := x.with(walk)
	if warm := x.with(walk); warm != int64(distinct) || cold <= warm {
		t.Errorf("read %d bytes and then %d, want %d", cold, warm, distinct)
	}
}

func TestAnyChangeToTheDumpShows(t *testing.T) {
	for name, change := range map[string]func(x indexed){
		"the same size and time": func(x indexed) { x.edit(x.fileAfter("idle")) },
		"a file removed":         func(x indexed) { x.check(os.Remove(x.fileAfter("second"))) },
		"the input removed": func(x indexed) {
			x.check(os.Remove(filepath.Join(x.dump, "module_0000.jit_f.before_optimizations.txt")))
		},
		"a file cut short": func(x indexed) { x.check(os.Truncate(x.fileAfter("second"), 30)) },
		"a file added": func(x indexed) {
			x.check(os.WriteFile(filepath.Join(x.dump, "module_0000.jit_f.0005.late.after_pipeline-start.before_dce.txt"), []byte(sessiontest.Chain(9)), 0o600))
		},
		"a link put in a file's place": func(x indexed) {
			x.check(os.Remove(x.fileAfter("first")))
			if os.Symlink(x.fileAfter("third"), filepath.Join(x.dump, "module_0000.jit_f.0001.opt.after_first.before_idle.txt")) != nil {
				x.Skip("no symbolic links")
			}
		},
		"flags that hide passes": func(x indexed) {
			x.check(os.WriteFile(filepath.Join(x.dump, "module_0000.jit_f.debug_options"), []byte("xla_dump_hlo_pass_re: \"first\"\n"), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndexed(t)
			before, _ := x.agree()
			change(x)
			x.agree()
			sessiontest.Settle(t, x.dump)
			if after, _ := x.agree(); after == before {
				t.Errorf("the change does not show in\n%s", after)
			}
		})
	}
}

func TestAChangeBehindALinkIsAMiss(t *testing.T) {
	x := newIndexed(t)
	link := x.fileAfter("idle")
	target := filepath.Join(t.TempDir(), "target")
	x.check(os.Rename(link, target))
	if os.Symlink(target, link) != nil {
		t.Skip("no symbolic links")
	}
	sessiontest.Settle(t, x.dump)
	before, _ := x.agree()
	x.edit(target)
	sessiontest.Settle(t, x.dump)
	if after, _ := x.agree(); after == before {
		t.Error("the change does not show")
	}
}

func TestNothingDoubtfulIsKept(t *testing.T) {
	judge := func(x indexed, visit func(history.Point, context.CancelFunc)) {
		x.with(func(s *session.Session, o *history.Outline) {
			ctx, cancel := context.WithCancel(x.Context())
			defer cancel()
			_, _ = s.Judge(ctx, o, func(_ *history.Verdicts, p history.Point, _ *hlo.Module) { visit(p, cancel) })
		})
	}
	for name, run := range map[string]func(x indexed){
		"a file written since the command began": func(x indexed) {
			x.with(func(s *session.Session, o *history.Outline) {
				x.check(os.Chtimes(x.fileAfter("idle"), time.Time{}, time.Unix(1e9, 0)))
				_, err := s.Verdicts(x.Context(), o)
				x.check(err)
			})
		},
		"a file that changes during the walk": func(x indexed) {
			judge(x, func(p history.Point, _ context.CancelFunc) {
				if p == 2 {
					x.edit(x.fileAfter("first"))
				}
			})
		},
		"an interrupted walk": func(x indexed) {
			judge(x, func(p history.Point, cancel context.CancelFunc) {
				if p == 2 {
					cancel()
				}
			})
		},
		"an interrupted trace": func(x indexed) {
			x.with(func(s *session.Session, o *history.Outline) {
				p, err := s.Program(x.Context(), o, "")
				x.check(err)
				ctx, cancel := context.WithCancel(x.Context())
				cancel()
				if _, err := p.Trace(ctx, lineage.Request{Instrs: slices.Collect(p.All())}); err == nil || err.Error() != "context canceled" {
					x.Errorf("got %v", err)
				}
			})
		},
		"a file that cannot be read": func(x indexed) {
			x.check(os.Truncate(x.fileAfter("second"), 30))
			sessiontest.Settle(x, x.dump)
			x.verdicts()
		},
		"an index inside the dump": func(x indexed) {
			x.cache = filepath.Join(x.dump, "cache")
			x.agree()
			if _, err := os.Stat(x.cache); err == nil {
				x.Error("it wrote inside the dump")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndexed(t)
			run(x)
			if kept := x.entries(); len(kept) > 0 {
				t.Errorf("kept %v", kept)
			}
		})
	}
}

func TestACompilationWithoutAResultIsKept(t *testing.T) {
	x := newIndexed(t)
	x.check(os.Remove(filepath.Join(x.dump, "module_0000.jit_f.cpu_after_optimizations.txt")))
	answers, _ := x.agree()
	if _, read := x.verdicts(); read != 0 || !strings.Contains(answers, "result") {
		t.Errorf("read %d bytes for\n%s", read, answers)
	}
}

func TestAResultThatChangesAfterItsStampTakesNoKeptLinks(t *testing.T) {
	x := newIndexed(t)
	x.agree()
	x.with(func(s *session.Session, o *history.Outline) {
		_, err := s.Verdicts(t.Context(), o)
		x.check(err)
		x.check(os.WriteFile(o.Files.Result.Location(), []byte(sessiontest.Chain(40)), 0o600))
		p, err := s.Program(t.Context(), o, "")
		x.check(err)
		root := p.Root(p.Entry)
		if got := p.Origins(t.Context(), lineage.Request{Instrs: []hlo.Instr{root}}).Of(root).Outcome().Origin(); got != "appeared after the last step (third)" {
			t.Errorf("got %s", got)
		}
	})
}
