package replay

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"xladump/internal/experiment/tensor"
	"xladump/internal/format/xlaflags"
)

// The files of a reproducer.
const (
	ModuleFile = "repro.hlo"
	ScriptFile = "repro.py"
	ValuesFile = "repro.npz"
	ReportFile = "report.md"
)

// Repro is a fault that anyone with JAX can run.
type Repro struct {
	Platform  string
	Flags     xlaflags.CommandLine
	HLO       string
	Arguments []tensor.Array
	Checks    []Check // with none, the module only has to run
	Report    string
}

// Check says what one result must be.
type Check struct {
	Result int
	// Expected holds the right values. With nil, the result only must not be NaN.
	Expected  *tensor.Array
	Tolerance float64
}

// Write writes the files, for the user alone to read, since they may hold the user's data.
func (r Repro) Write(folder string) error {
	values, err := r.values()
	if err != nil {
		return err
	}
	script, err := r.script()
	for name, content := range map[string][]byte{ModuleFile: []byte(r.HLO), ScriptFile: script, ValuesFile: values, ReportFile: []byte(r.Report)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	return err
}

func (r Repro) values() ([]byte, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	var err error
	add := func(name string, k int, a tensor.Array) {
		member, failure := archive.Create(fmt.Sprintf("%s%d.npy", name, k))
		if failure == nil {
			failure = a.WriteNPY(member)
		}
		err = errors.Join(err, failure)
	}
	for k, argument := range r.Arguments {
		add("argument", k, argument)
	}
	for _, check := range r.Checks {
		if check.Expected != nil {
			add("expected", check.Result, *check.Expected)
		}
	}
	err = errors.Join(err, archive.Close())
	return file.Bytes(), err
}

// script returns repro.py with the values of its constants filled in. Python reads Go's quoted ASCII alike.
func (r Repro) script() ([]byte, error) {
	var arguments, checks []string
	for _, argument := range r.Arguments {
		arguments = append(arguments, strconv.Quote(argument.NumPyType()))
	}
	for _, check := range r.Checks {
		tolerance := "None"
		if check.Expected != nil {
			tolerance = strconv.FormatFloat(check.Tolerance, 'g', 6, 64)
		}
		checks = append(checks, fmt.Sprintf("%d: %s", check.Result, tolerance))
	}
	values := map[string]string{
		"PLATFORM":   strconv.QuoteToASCII(r.Platform),
		"FLAGS":      strconv.QuoteToASCII(r.Flags.String()),
		"ARGUMENTS":  "[" + strings.Join(arguments, ", ") + "]",
		"TOLERANCES": "{" + strings.Join(checks, ", ") + "}",
	}
	script, err := sources.ReadFile("python/" + ScriptFile)
	constant := regexp.MustCompile(`(?m)^([A-Z]+)(.* = ).*$`)
	return constant.ReplaceAllFunc(script, func(line []byte) []byte {
		parts := constant.FindSubmatch(line)
		return fmt.Appendf(nil, "%s%s%s", parts[1], parts[2], values[string(parts[1])])
	}), err
}
