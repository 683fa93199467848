package view

import (
	"xladump/internal/analysis/memory"
	"xladump/internal/format/bufferassign"
)

// Gauge is some amounts of bytes end to end, against a capacity.
type Gauge struct {
	Parts    []Amount `json:"parts"`
	Capacity Amount   `json:"capacity"`
}

// Amount is bytes with a name.
type Amount struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

func kindTitle(kind bufferassign.Kind) string {
	return map[bufferassign.Kind]string{
		bufferassign.Parameter: "parameters", bufferassign.Output: "outputs", bufferassign.Constant: "constants",
		bufferassign.Temporary: "temporaries", bufferassign.ThreadLocal: "thread-local",
	}[kind]
}

// capacityOf returns nil where no device is known, or the figures are not one device's.
func capacityOf(r *memory.Report) *Amount {
	if r.Capacity == nil || r.UnsplitDevices > 0 {
		return nil
	}
	return &Amount{r.DeviceName, *r.Capacity}
}

// gauge draws what is allocated on the device against its capacity.
func (w *Writer) gauge(r *memory.Report) {
	capacity := capacityOf(r)
	if capacity == nil {
		return
	}
	g := &Gauge{Capacity: *capacity}
	for k, share := range r.Kinds {
		part := Amount{Name: kindTitle(share.Kind)}
		for _, space := range r.Spaces {
			if !space.Host {
				part.Bytes += space.Kinds[k].Bytes
			}
		}
		if part.Bytes > 0 {
			g.Parts = append(g.Parts, part)
		}
	}
	w.Draw(Block{Kind: Filled, Gauge: g})
}
