package collective

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"xladump/internal/diag"
	"xladump/internal/history"
	"xladump/internal/hlo"
	"xladump/internal/session"
	"xladump/internal/support/null"
)

// AxesUnnamed means that the mesh axes of some collectives are not known, so their groups are shown as device numbers.
const AxesUnnamed diag.Code = "axes-unnamed"

// Span says which devices take part in a collective together.
type Span struct {
	GroupSize null.Count `json:"group_size"`
	Axes      AxisNames  `json:"axes"`
	// PartOfAxes is set where a group has only some of the devices along its axes.
	PartOfAxes bool `json:"part_of_axes,omitzero"`
	// FirstGroup shows a few members of one group, where the axes have no names.
	FirstGroup string `json:"first_group,omitempty"`
}

// AxisNames are the user's names for some axes of a mesh, or nil if they are not known.
type AxisNames []string

// MarshalJSONTo writes null for names that are not known.
func (a AxisNames) MarshalJSONTo(e *jsontext.Encoder) error {
	if a == nil {
		return e.WriteToken(jsontext.Null)
	}
	return json.MarshalEncode(e, []string(a))
}

// spans names the groups of a module's collectives.
type spans struct {
	meshes     []hlo.Mesh
	partitions int64
	known      map[string]Span
	unnamed    bool
}

// newSpans takes the meshes from the input if need be, since the partitioner drops them.
func newSpans(ctx context.Context, s *session.Session, o *history.Outline, m *hlo.Module) *spans {
	meshes := m.Meshes()
	if meshes == nil && o.File(history.Input) != nil {
		input, err := s.LoadAt(ctx, o, history.Input)
		if err != nil {
			s.Warn(diag.FromError(history.UnreadableSnapshot, err).About(o.Selector))
		} else {
			meshes = input.Meshes()
		}
	}
	return &spans{meshes: meshes, partitions: m.Partitions(), known: map[string]Span{}}
}

func (s *spans) of(in hlo.Instr) Span {
	groups, err := in.Groups(s.partitions)
	if err != nil || in.Collective() == "" {
		return Span{GroupSize: null.NoCount}
	}
	key := groups.Key()
	span, known := s.known[key]
	if !known {
		span = s.name(groups)
		s.known[key] = span
	}
	// A permute is between pairs, so it is no news that it leaves some of an axis out.
	span.PartOfAxes = span.PartOfAxes && in.Op() != hlo.CollectivePermute && in.Op() != hlo.Send
	return span
}

// name finds the axes from the groups' members, since the compiler's own names for axes are made up.
// A mesh whose axes the groups fill is taken before one that they only lie in. Meshes that fit equally well must agree.
func (s *spans) name(groups hlo.Groups) Span {
	span := Span{GroupSize: null.Count(groups.Size)}
	for _, wantWhole := range []bool{true, false} {
		var candidates [][]string
		for _, mesh := range s.meshes {
			names, whole := mesh.Axes(groups)
			if names != nil && whole == wantWhole {
				candidates = append(candidates, names)
			}
		}
		candidates = slices.CompactFunc(candidates, slices.Equal)
		if len(candidates) == 1 {
			span.Axes = candidates[0]
			span.PartOfAxes = !wantWhole
			return span
		}
		if len(candidates) > 1 {
			break
		}
	}
	span.FirstGroup = groups.First()
	s.unnamed = s.unnamed || groups.Size > 1
	return span
}

func (s *spans) describeMeshes() null.String {
	var meshes []string
	for _, mesh := range s.meshes {
		meshes = append(meshes, mesh.String())
	}
	return null.String(strings.Join(meshes, "; "))
}

func (s *spans) notes() diag.List {
	switch {
	case !s.unnamed:
		return nil
	case s.meshes != nil:
		return diag.List{diag.Notef(AxesUnnamed, "Some groups fit none of the program's meshes, or several, so they are shown by their devices.")}
	}
	return diag.List{diag.Notef(AxesUnnamed, "This dump does not have the names of the mesh's axes, so groups are shown by their devices.").
		WithHint("They are in the before_optimizations file of a program that JAX partitions with Shardy.")}
}
