package browsertest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestASummaryWithNoFindingsHasTheCommandsCaveats(t *testing.T) {
	dir := constructed(t, map[string]string{
		"module_0000.large.before_optimizations.txt": chain(9, 0, 8), "module_0000.large.cpu_after_optimizations.txt": chain(9, 0, 8),
		"module_0001.torn.before_optimizations.txt": chain(2, 0, 8), "module_0001.torn.cpu_after_optimizations.txt": chain(2, 0, 8)[:70],
	})
	var summary struct {
		Findings    []struct{ Code string }
		Diagnostics []struct{ Message string }
	}
	answer(t, &summary, "summary", dir)
	if len(summary.Findings) > 0 || !strings.Contains(fmt.Sprint(summary.Diagnostics), "truncated") {
		t.Fatalf("the command gives %+v", summary)
	}
	p := open(t, dir)
	for _, caveat := range summary.Diagnostics {
		p.shows("body", caveat.Message)
	}
}

// field encodes a field of a protocol buffer, which is a number, or else the bytes of its parts.
func field(number int, value ...any) string {
	if n, ok := value[0].(int); ok {
		return string(binary.AppendUvarint([]byte{byte(number << 3)}, uint64(n)))
	}
	contents := fmt.Sprint(value...)
	return string(binary.AppendUvarint([]byte{byte(number<<3 | 2)}, uint64(len(contents)))) + contents
}

// secondDevice is a constructed plane of a profile, in which another CPU device runs an instruction of jit_turns twice.
func secondDevice(instruction string) string {
	named := func(number, id int, name string) string {
		return field(number, field(1, id), field(2, field(1, id), field(2, name)))
	}
	stats := field(4, field(1, 1), field(5, instruction)) + field(4, field(1, 2), field(4, 0)) + field(4, field(1, 3), field(4, 1))
	event := func(picoseconds int) string {
		return field(4, field(1, 1), field(2, picoseconds), field(3, 1000), stats)
	}
	return field(1, field(2, "/host:CPU"), field(3, field(2, "thread"), event(0), event(2000)),
		named(4, 1, instruction), named(5, 1, "hlo_op"), named(5, 2, "program_id"), named(5, 3, "device_ordinal"))
}

func TestAProfileOpensTheProgramThatRanLongest(t *testing.T) {
	const protos = "../testdata/protos/"
	dir := constructed(t, map[string]string{"module_0001.large.cpu_after_optimizations.txt": chain(900, 0, 8)})
	recorded, err := os.ReadFile(protos + "turns.xplane.pb")
	if err := errors.Join(err, os.CopyFS(dir, os.DirFS(protos+"both"))); err != nil {
		t.Fatal(err)
	}
	var cost struct {
		Modules []struct{ Rows []struct{ Key string } }
	}
	answer(t, &cost, "cost", protos+"turns.xplane.pb", "--by", "instruction")
	profile := constructed(t, map[string]string{"run.xplane.pb": string(recorded) + secondDevice(strings.TrimPrefix(cost.Modules[0].Rows[0].Key, "%"))})

	p := open(t, dir)
	p.waitFor(`$("#module").selectedOptions[0].text`, "1.large")
	p.url = report(t, dir, "--profile", profile)
	p.load("")
	p.waitFor(`$("#module").selectedOptions[0].text`, "0.jit_turns")
	for _, tab := range []string{"summary", "cost"} {
		p.click("#tab-" + tab)
		p.shows("#sheet", "2 runs")
		p.shows("#sheet", "2 devices")
	}
}
