package tensor

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"xladump/internal/hlo"
)

func f32(values ...float64) Array {
	var data []byte
	for _, x := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
	}
	arrays, err := Read(bytes.NewReader(data), []Header{{"float32", []int64{int64(len(values))}}})
	if err != nil {
		panic(err)
	}
	return arrays[0]
}

func counting(t *testing.T, shape hlo.Shape) Array {
	t.Helper()
	a, err := New(shape, func(k int) float64 { return float64(k) })
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func texts(a Array) string {
	var all []string
	for k := range a.Len() {
		all = append(all, a.Text(k))
	}
	return strings.Join(all, " ")
}

// The values are the limits that ml_dtypes documents for each type.
func TestBitsAreReadAsTheirType(t *testing.T) {
	for _, c := range []struct {
		numPy string
		data  []byte
		want  string
	}{
		{"bfloat16", []byte{0x80, 0x3f}, "1"},
		{"bfloat16", []byte{0x80, 0xff}, "-Inf"},
		{"bfloat16", []byte{0xc0, 0x7f}, "NaN"},
		{"float16", []byte{0xff, 0x7b}, "65504"},
		{"float16", []byte{0x01, 0x00}, "5.9604645e-08"},
		{"float8_e4m3fn", []byte{0x7e}, "448"},
		{"float8_e4m3fn", []byte{0x7f}, "NaN"},
		{"float8_e5m2", []byte{0x7b}, "57344"},
		{"float8_e5m2", []byte{0x7c}, "+Inf"},
		{"float8_e4m3fnuz", []byte{0x7f}, "240"},
		{"float8_e4m3fnuz", []byte{0x80}, "NaN"},
		{"float4_e2m1fn", []byte{0x0f}, "-6"},
		{"int4", []byte{0x0f}, "-1"},
		{"int16", []byte{0x00, 0x80}, "-32768"},
		{"uint64", bytes.Repeat([]byte{0xff}, 8), "18446744073709551615"},
		{"bool", []byte{1}, "true"},
		{"complex64", []byte{0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}, "(1-2i)"},
	} {
		arrays, err := Read(bytes.NewReader(c.data), []Header{{Type: c.numPy}})
		if err != nil || texts(arrays[0]) != c.want {
			t.Errorf("%s %x: got %v, %v; want %s", c.numPy, c.data, arrays, err, c.want)
		}
	}
}

func TestEncodingUndoesDecoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, e := range elements() {
		for range 500 {
			bits := random.Uint64() & (e.sign()<<1 - 1)
			x := e.decode(bits)
			if x != 0 && isFinite(x) && (e.isFloat() || e.bits < 64) && e.encode(x) != bits {
				t.Fatalf("%s: %x is %g, which is encoded as %x", e.xla, bits, x, e.encode(x))
			}
		}
	}
}

func TestCompare(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, c := range map[string]struct {
		got, expected Array
		want          Difference
	}{
		"within the tolerance":  {f32(1, 2.25), f32(1, 2), Difference{}},
		"the worst is named":    {f32(2, 9, 5), f32(1, 2, 3), Difference{Count: 3, Worst: 1, Largest: 7}},
		"the same NaN and inf":  {f32(nan, inf, 0.25), f32(nan, inf, 0), Difference{}},
		"a NaN outranks an inf": {f32(inf, nan), f32(1, 2), Difference{Count: 2, NaNs: 1, Worst: 1, Largest: inf}},
		"a NaN is missing":      {f32(1), f32(nan), Difference{Count: 1, Largest: inf}},
	} {
		if got := c.got.Compare(c.expected, 0.5); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestLargeIntegersAreComparedExactly(t *testing.T) {
	data := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 1<<62), 1<<62+1)
	arrays, _ := Read(bytes.NewReader(data), []Header{{Type: "int64"}, {Type: "int64"}})
	if d := arrays[0].Compare(arrays[1], 0); d.Count != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestNudgedMovesOnlyWhatHoldsARoundingError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	a := f32(0.1, 0, math.Inf(1), -3e20)
	nudged := a.Nudged(random)
	for k, units := range []int64{1, 0, 0, 1} {
		if moved := int64(nudged.bits(k)) - int64(a.bits(k)); max(moved, -moved) != units {
			t.Errorf("%s became %s", a.Text(k), nudged.Text(k))
		}
	}
	if labels := f32(0, 1, 7); texts(labels.Nudged(random)) != "0 1 7" {
		t.Errorf("labels moved")
	}
}

func TestMadeUpKeepsOnlyTheRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	secret := f32(100.123, 3.456, 77.7, 0.01)
	madeUp := secret.MadeUp(random)
	for k := range madeUp.Len() {
		if x := real(madeUp.At(k)); x <= 0 || x >= 128 || math.Mod(x, 8) != 0 {
			t.Errorf("made up %s", texts(madeUp))
		}
	}
}

func TestChanges(t *testing.T) {
	grid := counting(t, "s32[2,3]")
	for want, got := range map[string]Array{
		"1 2 4 5":    grid.Cropped(1, 1, 2),
		"3 4 5":      grid.Cropped(0, 1, 1),
		"5 1":        f32(5, math.NaN()).WithOnes(func(k int) bool { return k == 1 }),
		"5 +Inf NaN": f32(5, 6, 7).WithOverflowsOf(f32(1, math.Inf(1), math.NaN())),
	} {
		if texts(got) != want {
			t.Errorf("got %s, want %s", texts(got), want)
		}
	}
	if index := grid.Index(5); !slices.Equal(index, []int64{1, 2}) {
		t.Errorf("the last element is at %v", index)
	}
	if least, greatest := f32(math.NaN(), 3, -1, 9).Extremes(); least != 2 || greatest != 3 {
		t.Errorf("the extremes are at %d and %d", least, greatest)
	}
}

func TestWriteNPY(t *testing.T) {
	for shape, want := range map[hlo.Shape]string{
		"f32[2,3]": "{'descr': '<f4', 'fortran_order': False, 'shape': (2,3,)}",
		"bf16[]":   "{'descr': '<u2', 'fortran_order': False, 'shape': ()}",
		"pred[1]":  "{'descr': '<b1', 'fortran_order': False, 'shape': (1,)}",
	} {
		a := counting(t, shape)
		var file bytes.Buffer
		if err := a.WriteNPY(&file); err != nil {
			t.Fatal(err)
		}
		start := 10 + int(binary.LittleEndian.Uint16(file.Bytes()[8:]))
		if header := strings.TrimSpace(file.String()[10:start]); header != want || start%64 != 0 || !bytes.Equal(file.Bytes()[start:], a.Bytes()) {
			t.Errorf("%s: got %q", shape, file.String())
		}
	}
}

func TestReadRefusesDamage(t *testing.T) {
	for want, header := range map[string]Header{
		"does not know the element type object": {"object", nil},
		"has the dimensions [-1]":               {"int8", []int64{-1}},
		"f32[1000000000000] has only 4 of its":  {"float32", []int64{1e12}},
	} {
		if _, err := Read(strings.NewReader("four"), []Header{header}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("float32", int64(2), int64(1), []byte("12345678"))
	f.Add("float8_e5m2", int64(0), int64(7), []byte{})
	f.Fuzz(func(t *testing.T, numPy string, rows, columns int64, data []byte) {
		arrays, err := Read(bytes.NewReader(data), []Header{{numPy, []int64{rows, columns}}})
		if err != nil {
			return
		}
		a := arrays[0]
		if int64(a.Len()) != rows*columns || a.Compare(a, 0).Count != 0 {
			t.Errorf("%s has %d elements: %s", a.Shape(), a.Len(), texts(a))
		}
	})
}
