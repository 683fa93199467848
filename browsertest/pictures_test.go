package browsertest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestTheSummaryLeadsWithTimeFitAndFindings(t *testing.T) {
	p := open(t, dumps+"h100-train")
	p.shows(".cards", "one run, estimated")
	p.shows(".cards", "memory It fits")
	p.holds(`$(".cards").nextElementSibling.textContent === "Worth a look"`)
	p.clickText(".card a", "memory")
	p.shows("[aria-current=page]", "Memory")

	p.url = report(t, dumps+"cpu-sharded")
	p.load("")
	p.shows(".cards", "not timed The dump records no accelerator")
	p.shows(".cards", "--device")
}

func TestTheFlameGraphByStackInSeconds(t *testing.T) {
	var cost struct {
		Modules []struct {
			Seconds float64 `json:"estimated_seconds"`
			Rows    []struct {
				Key  string
				Sent float64 `json:"sent_bytes"`
			}
		}
	}
	answer(t, &cost, "cost", dumps+"h100-train", "--by", "instruction", "--all")
	p := open(t, dumps+"h100-train")
	p.click("#tab-cost")
	p.shows("#flame", "By stack")
	p.holds(`$("#metric-estimate").ariaPressed === "true" && $("#zoom-stack").ariaPressed === "true" && !$("#metric-time")`)
	p.shows(".bar", fmt.Sprintf("the whole program %.3g ms", cost.Modules[0].Seconds*1e3))
	p.shows(".flame", "train_step")

	// The sentence under it follows the metric.
	const sentence = "#flame > p:last-child"
	p.shows(sentence, "the estimated time of one run is that of %"+cost.Modules[0].Rows[0].Key+".")
	sender := cost.Modules[0].Rows[0]
	for _, row := range cost.Modules[0].Rows {
		if row.Sent > sender.Sent {
			sender = row
		}
	}
	p.click("#metric-sent")
	p.shows(sentence, "the bytes sent is that of %"+sender.Key+".")

	p.clickText(".bar", "train_step")
	p.click("#zoom-scope")
	p.shows(sentence, "In the whole program")
	p.holds(`$(".flame").ariaLabel === "Bytes sent by scope" && !$(".flame").textContent.includes("train_step")`)
}

func TestMeasuredAndEstimatedTimeAreToldApart(t *testing.T) {
	const profile = "../testdata/protos/turns.xplane.pb"
	p := open(t, profile, "--profile", profile, "--device", "h100")
	p.shows(".cards", "one run, measured")
	p.shows(".cards", "one run, estimated")
	p.click("#tab-cost")
	p.shows("#sheet thead", "measured")
	p.shows("#sheet thead", "estimate")
	p.shows("#flame", "time measured over the whole profile")
	p.click("#metric-estimate")
	p.shows("#flame", "estimated time of one run")
}

// tinyDevice returns the file of a constructed device: an H100 with 1 GiB of memory.
func tinyDevice(t *testing.T) string {
	var cost struct {
		Modules []struct{ Device map[string]any }
	}
	answer(t, &cost, "cost", dumps+"cpu-sharded", "--device", "h100")
	figures := cost.Modules[0].Device
	figures["memory_bytes"] = 1 << 30
	text, _ := json.Marshal(figures)
	return constructed(t, map[string]string{"device.json": string(text)}) + "/device.json"
}

func TestMemoryDrawsTheCapacity(t *testing.T) {
	p := open(t, dumps+"h100-train")
	p.click("#tab-memory")
	p.shows(".gauge", "of the capacity, 79 GiB")
	p.holds(`$(".meter .temporaries").offsetWidth > 0 && $(".meter .over").offsetWidth < 4`)

	p.url = report(t, dumps+"cpu-sharded")
	p.load("#tab=memory")
	p.shows("#sheet", "name it with --device")
	p.url = report(t, dumps+"cpu-sharded", "--device", "h100")
	p.load("#tab=memory")
	p.shows("#sheet", "far below")
	p.shows("#sheet", "--by line --all -m 0.jit_train_step --device h100")

	p.url = report(t, dumps+"h100-train", "--device", tinyDevice(t))
	p.load("#tab=memory")
	p.shows("#sheet", "It does not fit")
	p.waitFor(`$(".chart text.limit")?.textContent`, "1.0 GiB, the capacity of")
	p.holds(`$(".meter .over").offsetWidth > 100 && $(".chart line.limit").getBBox().y > $(".chart .curve").getBBox().y`)
}

func TestCollectivesAreFoldedAsInTheCommand(t *testing.T) {
	const dump = dumps + "cpu-fsdp"
	_, table, _ := strings.Cut(string(xladump(t, "collectives", dump, "--all")), " source")
	table, _, _ = strings.Cut(table, "\n\n")
	p := open(t, dump)
	p.click("#tab-collectives")
	p.shows("#sheet", "No timeline The dump records no accelerator")
	p.shows("#sheet", "--device")
	// Each row is there whole, and they follow each other with none between.
	_, rows, _ := strings.Cut(table, "\n")
	p.shows("#sheet", strings.Join(strings.Fields(rows), " "))
}

func TestFusionsHaveKindsAndLeaveRoomForTheOtherTables(t *testing.T) {
	p := open(t, dumps+"h100-train")
	p.click("#tab-fusions")
	p.shows(".cards", "not fused")
	p.shows("#sheet thead", "name kind instructions")
	p.holds(`$("#sheet tbody").rows.length === 25`)
	p.click("#sheet .more")
	p.holds(`$("#sheet tbody").rows.length > 25`)
}

func TestAReasonIsWhole(t *testing.T) {
	module := func(operations string) string {
		return "HloModule m, num_partitions=2\n\nENTRY e {\n  p = f32[4] parameter(0)\n" + operations + "}\n"
	}
	gather := func(name, size string) string {
		return "  " + name + " = f32[" + size + "] all-gather(p), dimensions={0}, replica_groups={{0,1}}\n"
	}
	long := strings.Repeat("very-", 30) + "long-pass"
	dir := constructed(t, map[string]string{
		"module_0000.m.before_optimizations.txt":                    module(gather("a", "8")),
		"module_0000.m.0000.opt.after_" + long + ".before_next.txt": module(gather("a", "8")),
		"module_0000.m.cpu_after_optimizations.txt":                 module(gather("a", "8") + "  n = f32[4] all-to-all(p), dimensions={0}, replica_groups={{0,1}}\n"),
	})
	p := open(t, dir)
	p.click("#tab-collectives")
	p.shows("#sheet table:last-of-type", long)
	p.holds(`$$("#sheet td").every((cell) => cell.scrollWidth <= cell.clientWidth + 1)`)
}
