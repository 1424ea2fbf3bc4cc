// The records of wit/types.wit that this policy uses, as the component model lays them out in memory.
package main

import "unsafe"

// Go's own pointers have 64 bits here, and the contract's have 32.
type list[T any] struct{ start, length uint32 }

type text = list[byte]

const ask uint8 = 1

type attribute struct{ name, value text }

type command struct {
	argv       list[text]
	cwd        text
	hasStdin   bool
	stdin      text
	requires   list[uint32]
	decisive   bool
	attributes list[attribute]
}

type call struct {
	id, kind, tool, cwd, root text
	time                      uint64
	commands                  list[command]
}

type description struct {
	name, version, settingsSchema text
	needs                         list[text]
}

type rule struct {
	id, meaning text
	hasLevel    bool
	level       uint8
	attributes  list[attribute]
}

// The two cases of what configure returns.
type configuration struct {
	failed   bool
	rules    list[rule]
	triggers list[text]
}

type refusal struct {
	failed bool
	reason text
	_      text
}

type finding struct {
	rule            text
	level           uint8
	target, message text
}

type judgement struct {
	findings   list[finding]
	isUnjudged bool
	unjudged   text
}

// The WASI adapter allocates before Go's runtime has started, so this cannot use Go's heap. Nothing is freed, since
// the instance ends with the call.
var (
	arena [32 << 20 / 8]uint64
	used  uint32
)

//go:wasmexport cabi_realloc
//go:nosplit
func allocate(old, oldSize, align, size uint32) uint32 {
	if size <= oldSize {
		return old
	}
	start := &arena[used]
	used += (size + 7) / 8
	_ = arena[used]
	copy(unsafe.Slice((*byte)(unsafe.Pointer(start)), size), text{old, oldSize}.items())
	return uint32(uintptr(unsafe.Pointer(start)))
}

// What the host is to read, kept from the garbage collector.
var kept []any

func addressOf[T any](value *T) uint32 {
	kept = append(kept, value)
	return uint32(uintptr(unsafe.Pointer(value)))
}

func at[T any](address uint32) *T { return (*T)(unsafe.Pointer(uintptr(address))) }

func (l list[T]) items() []T { return unsafe.Slice(at[T](l.start), l.length) }

func listOf[T any](items []T) list[T] {
	return list[T]{addressOf(unsafe.SliceData(items)), uint32(len(items))}
}

func lift(value text) string { return string(value.items()) }

func lower(value string) text { return listOf([]byte(value)) }
