package hlo_test

import (
	"testing"

	"xladump/internal/hlo"
)

func TestKernelIsTheOneOutermostFusion(t *testing.T) {
	m, err := hlo.Parse(`HloModule constructed

inner {
  a = f32[] parameter(0)
  ROOT deep = f32[] negate(a)
}

outer {
  b = f32[] parameter(0)
  ROOT nested = f32[] fusion(b), kind=kLoop, calls=inner
}

shared {
  c = f32[] parameter(0)
  ROOT twice = f32[] sine(c)
}

ENTRY main {
  x = f32[] parameter(0)
  kernel = f32[] fusion(x), kind=kLoop, calls=outer
  first = f32[] fusion(kernel), kind=kLoop, calls=shared
  ROOT second = f32[] fusion(first), kind=kLoop, calls=shared
}
`)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"deep": "kernel", "nested": "kernel", "kernel": "kernel", "x": "x", "twice": "twice"}
	for in := range m.All() {
		if name, asked := want[in.Name()]; asked && in.Kernel().Name() != name {
			t.Errorf("%s: got %s, want %s", in.Name(), in.Kernel().Name(), name)
		}
	}
}
