package hook

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"xladump/internal/experiment/tensor"
)

// Keeping is the part that keeps modules and their arguments in a folder, which must have an absolute path.
// Each process keeps at most so many bytes of arguments.
func Keeping(folder string, bytes int64) Part {
	return Part{"keeper", map[string]string{"XLADUMP_KEEP_FOLDER": folder, "XLADUMP_KEEP_BYTES": strconv.FormatInt(bytes, 10)}}
}

// Module is one compilation of the program, as keeper.py left it in a folder of its own.
type Module struct {
	Name  string `json:"name"`
	Began int64  `json:"began"`
	Installation
	Devices int      `json:"devices"` // that the backend had
	Flags   string   `json:"flags"`   // XLA_FLAGS at the time
	Options []string `json:"options"` // its compiler_options, as flags

	HLO          string        `json:"-"` // the file of its input; "" if XLA wrote none
	Compiled     bool          `json:"-"`
	CompileError string        `json:"-"` // what JAX raised
	RunError     string        `json:"-"`
	Took         time.Duration `json:"-"` // to compile it and run it once
	SeveralHosts bool          `json:"-"` // an argument lay on other hosts too
	TooLarge     int64         `json:"-"` // the size of arguments that found no room, or 0
	Thinned      bool          `json:"-"` // some of its calls were given up to make room
	CallsMade    int           `json:"-"` // as far as is known
	Calls        []Call        `json:"-"` // those that are kept, in order
}

// Installation is the JAX that a program ran on.
type Installation struct {
	Python      string            `json:"python"`
	Environment map[string]string `json:"environment"` // the variables by which it finds its libraries and devices
	JAX         string            `json:"jax"`
	Jaxlib      string            `json:"jaxlib"`
	Platform    string            `json:"platform"`
	Device      string            `json:"device"`
}

// Fate says what became of a call.
type Fate string

// The fates, which are the suffixes of the calls' files.
const (
	Running  Fate = "running" // the process ended before it returned
	Raised   Fate = "raised"
	Returned Fate = "returned"
	// GaveNaN is for a call that returned a new NaN, which no later call masked.
	GaveNaN Fate = "nan"
)

// Call is one call of a module.
type Call struct {
	Number int   // from 1
	Began  int64 // orders the calls of all modules
	Fate   Fate
	Path   string
}

// Arguments reads what the call was given.
func (c Call) Arguments() ([]tensor.Array, error) {
	file, err := os.Open(c.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := bufio.NewReader(file)
	line, err := r.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	var headers []tensor.Header
	if err := json.Unmarshal(line, &headers); err != nil {
		return nil, err
	}
	return tensor.Read(r, headers)
}

// Kept returns the modules in a folder that [Keeping] filled, in the order in which they were compiled.
func Kept(folder string) ([]*Module, error) {
	entries, err := os.ReadDir(folder)
	var modules []*Module
	for _, entry := range entries {
		// A process that is killed may leave a folder with no whole description. It had not begun to compile.
		if m, isWhole := readModule(filepath.Join(folder, entry.Name())); isWhole {
			modules = append(modules, m)
		}
	}
	slices.SortStableFunc(modules, func(a, b *Module) int { return cmp.Compare(a.Began, b.Began) })
	return modules, err
}

func readModule(folder string) (m *Module, isWhole bool) {
	m = &Module{}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		text := func() string {
			content, _ := os.ReadFile(path)
			return string(content)
		}
		switch entry.Name() {
		case "module.json":
			isWhole = json.Unmarshal([]byte(text()), m) == nil
		case "dump":
			m.HLO = firstInput(path)
		case "compiled", "ran":
			m.Compiled = true
			seconds, _ := strconv.ParseFloat(text(), 64)
			m.Took += time.Duration(seconds * float64(time.Second))
		case "compile-error":
			m.CompileError = text()
		case "run-error":
			m.RunError = text()
		case "several-hosts":
			m.SeveralHosts = true
		case "too-large":
			var number int
			_, _ = fmt.Sscan(text(), &m.TooLarge, &number)
			m.CallsMade = max(m.CallsMade, number)
		case "thinned":
			m.Thinned = true
		default:
			call := Call{Path: path}
			_, err := fmt.Sscanf(entry.Name(), "%d-%d.%s", &call.Number, &call.Began, &call.Fate)
			if err == nil && call.Fate != "writing" {
				m.Calls = append(m.Calls, call)
				m.CallsMade = max(m.CallsMade, call.Number)
			}
		}
	}
	slices.SortFunc(m.Calls, func(a, b Call) int { return cmp.Compare(a.Number, b.Number) })
	return m, isWhole
}

// firstInput passes over the modules that XLA makes for its own use while it compiles, which have higher ids.
func firstInput(dump string) string {
	entries, _ := os.ReadDir(dump)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".before_optimizations.txt") {
			return filepath.Join(dump, entry.Name())
		}
	}
	return ""
}
