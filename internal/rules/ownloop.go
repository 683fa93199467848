package rules

import (
	"slices"
	"strings"

	"xladump/internal/hlo"
)

// loopAround returns the innermost while instruction around an instruction. It is invalid if there is none.
func loopAround(in hlo.Instr) hlo.Instr {
	for call, called := in.Module().Caller(in.Computation()); called; call, called = in.Module().Caller(call.Caller.Computation()) {
		if call.Role == hlo.LoopBody {
			return call.Caller
		}
	}
	return hlo.Instr{}
}

// ownLoop reports whether a loop is how JAX or XLA carries out one operation, so that the user cannot change its body.
func ownLoop(loop hlo.Instr) bool {
	if isThreefry(loop) {
		return true
	}
	scopes := strings.Split(nameOfLoop(loop), "/")
	if !strings.Contains(scopes[0], "jit(") {
		return false // not JAX's way of naming
	}
	// A loop that XLA makes of a scatter or a factorisation keeps that operation's name.
	if last := scopes[len(scopes)-1]; !strings.Contains(last, "while") && !strings.Contains(last, "scan") && !strings.Contains(last, "call") {
		return true
	}
	// Those functions call none of the user's, and each version has other helpers inside them.
	return slices.ContainsFunc(scopes[1:], func(scope string) bool {
		_, function, found := strings.Cut(scope, "jit(")
		return found && loopsInJAX(strings.Trim(function, "_)"))
	})
}

// nameOfLoop returns a loop's op_name. A pass that rebuilds a loop may drop it, but what the loop runs still begins with it.
func nameOfLoop(loop hlo.Instr) string {
	if name := loop.OpName(); name != "" {
		return name
	}
	condition, ok := loop.Callee(hlo.LoopCondition)
	if !ok {
		return ""
	}
	for in := range loop.Module().In(condition) {
		name := in.OpName()
		if end := strings.LastIndex(name, "/cond/"); end >= 0 {
			return name[:end]
		}
	}
	return ""
}

// loopsInJAX reports whether a function is one of those in JAX that have a loop of their own.
func loopsInJAX(function string) bool {
	return strings.HasPrefix(function, "threefry") || slices.Contains([]string{
		"uniform", "normal", "randint", "bernoulli", "shuffle", "gamma", "poisson", "binomial",
		"searchsorted", "searchsorted_via_scan", "lu", "expm", "squaring", "gcd", "polyval",
	}, function)
}

// isThreefry knows the generator by its five rounds on nothing but integers, as no name need say so.
func isThreefry(loop hlo.Instr) bool {
	const rounds = 5
	trips, _ := loop.TripCount()
	state := loop.Shape().Arrays()
	return trips == rounds && slices.ContainsFunc(state, func(s hlo.Shape) bool { return s.Type() == "u32" }) && !slices.ContainsFunc(state, hlo.Shape.IsFloat)
}
