package pitchcopy

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

type views = []View[int32]

func TestListsAgreeWithLoops(t *testing.T) {
	random, stream := rand.New(rand.NewPCG(3, 3)), must(NewStream(0))
	defer stream.Close()
	for c := range 27 {
		var dsts, srcs views
		var wants [][]int32
		for range random.IntN(7) {
			width, height := random.IntN(9), 1+random.IntN(4)
			values := randomValues(random, (width+1)*height)
			var want []int32
			for y := range height {
				want = append(want, values[y*(width+1):][:width]...)
			}
			srcs = append(srcs, placed(t, c, values).Pitched2D(width, height, width+1))
			dsts = append(dsts, placed(t, c/3, make([]int32, len(want))).Reshape(width, height))
			wants = append(wants, want)
		}
		ok(t, CopyMany(dsts, srcs, [][]Option{nil, {On(stream)}, {On(stream), Deferred()}}[c/9]...))
		ok(t, stream.Synchronize())
		for i, dst := range dsts {
			equal(t, elements(t, dst), wants[i])
		}
	}
}

func failsAt(t *testing.T, err error, want Status, index int, cause string) {
	t.Helper()
	var detail *Error
	if !errors.As(err, &detail) || detail.Status != want || detail.Index != index || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %#v, want %v at %d, saying %q", err, want, index, cause)
	}
}

func TestListNamesTheCopyAtFault(t *testing.T) {
	a, b, src := Slice(make([]int32, 4)), Slice(make([]int32, 3)), deviceRamp(t, 4).View
	failsAt(t, CopyMany(views{a, b}, views{src}), ErrInvalidValue, -1, "2 destinations have 1")
	failsAt(t, CopyMany(views{a, b}, views{src, src}), ErrInvalidValue, 1, "copy 1: ")
	failsAt(t, CopyMany(views{a, b.Strided(0, []int{4}, []int{1})}, views{src, src}), ErrOutOfBounds, 1, "")
	failsAt(t, CopyMany(views{a, a}, views{src, src}), ErrOverlap, 1, "")
	holds(t, a, 0, 0, 0, 0)
}

func TestOverlapWhereAllowed(t *testing.T) {
	for kind := range 3 {
		all, want := placed(t, kind, ramp(8)), ramp(8)
		ok(t, Copy(all.Sub(X, 2, 8), all.Sub(X, 0, 6), AllowOverlap()))
		copy(want[2:], want)
		holds(t, all, want...)
		refused(t, Copy(all.Strided(0, []int{2}, []int{0}), all.Sub(X, 0, 2), AllowOverlap()), ErrOverlap)

		low, high := all.Sub(X, 0, 4), all.Sub(X, 4, 8)
		refused(t, CopyMany(views{low, high}, views{high, low}), ErrOverlap)
		ok(t, CopyMany(views{low, high}, views{high, low}, AllowOverlap()))
		holds(t, all, 2, 3, 4, 5, 0, 1, 0, 1)

		plan := must(NewPlanAllowingOverlap())
		ok(t, errors.Join(Add(plan, all, all.Flip(X)), plan.Run(), plan.Close()))
		holds(t, all, 1, 0, 1, 0, 5, 4, 3, 2)

		rows, shift := views{all.Reshape(2, 4)}, Indices{Dst: Slice([]int{1, 2}), Src: placed(t, kind, []int{2, 3})}
		refused(t, CopyIndexed(rows, rows, shift), ErrOverlap)
		ok(t, CopyIndexed(rows, rows, shift, AllowOverlap()))
		holds(t, all, 1, 0, 5, 4, 3, 2, 3, 2)
		ok(t, CopyIndexed(rows, rows, Indices{Src: placed(t, kind, []int{3}), Disjoint: true}))
		holds(t, all, 3, 2, 5, 4, 3, 2, 3, 2)
	}
	refused(t, must(NewPlan()).Run(AllowOverlap()), ErrInvalidValue)
}

// Only indices on the device go out of range.
func indexedCopiesAgreeWithLoops[I int | int32 | int64](t *testing.T, indexKind int) {
	random, stream := rand.New(rand.NewPCG(4, 4)), must(NewStream(0))
	defer stream.Close()
	for c := range 81 {
		row, dstRows, srcRows := 1+random.IntN(5), 1+random.IntN(9), 1+random.IntN(9)
		indices := Indices{SkipNegative: c/9%3 == 1, WrapNegative: c/9%3 == 2}
		var to, from []I
		var rejections uint64
		moves := map[int]int{}
		for _, block := range random.Perm(dstRows)[:random.IntN(dstRows+1)] {
			source := random.IntN(srcRows)
			switch dice := random.IntN(4); {
			case dice == 0 && indices.SkipNegative:
				source = -1
			case dice == 0 && indices.WrapNegative:
				moves[block], source = source, source-srcRows
			case dice == 1 && indexKind == 2:
				source = []int{srcRows, math.MaxInt32}[random.IntN(2)]
				rejections++
			default:
				moves[block] = source
			}
			to, from = append(to, I(block)), append(from, I(source))
		}
		rejected := placed(t, 2, []uint64{0})
		indices.Dst, indices.Src, indices.Rejected = placed(t, indexKind, to), placed(t, indexKind, from), rejected

		// Each layer starts at another offset in its memory, and the source's rows are padded.
		var dsts, srcs, wholes views
		var wants [][]int32
		for layer := range 1 + random.IntN(3) {
			want, values := randomValues(random, (layer+dstRows)*row), randomValues(random, (srcRows+2-layer)*(row+1))
			whole := placed(t, c, want)
			dsts = append(dsts, whole.Reshape(row, layer+dstRows).Sub(Y, layer, layer+dstRows))
			srcs = append(srcs, placed(t, c/3, values).Pitched2D(row, srcRows+2-layer, row+1).Sub(Y, 2-layer, srcRows+2-layer))
			for block, source := range moves {
				copy(want[(layer+block)*row:], values[(2-layer+source)*(row+1):][:row])
			}
			wholes, wants = append(wholes, whole), append(wants, want)
		}
		switch plan := must(NewPlan()); c / 27 {
		case 0:
			ok(t, CopyIndexed(dsts, srcs, indices))
		case 1:
			ok(t, errors.Join(CopyIndexed(dsts, srcs, indices, On(stream)), stream.Synchronize()))
		default:
			ok(t, errors.Join(AddBlocks(plan, dsts, srcs, indices), plan.Run(), plan.Close()))
		}
		for layer, whole := range wholes {
			holds(t, whole, wants[layer]...)
		}
		equal(t, elements(t, rejected), []uint64{rejections})
	}
}

func TestHostIndicesAgreeWithLoops(t *testing.T) {
	indexedCopiesAgreeWithLoops[int](t, 0)
	indexedCopiesAgreeWithLoops[int32](t, 1)
}

func TestDeviceIndicesAgreeWithLoops(t *testing.T) {
	indexedCopiesAgreeWithLoops[int32](t, 2)
	indexedCopiesAgreeWithLoops[int64](t, 2)
}

func TestDeviceIndicesAndTheirCountAreKeptAndReadAtEachRun(t *testing.T) {
	plan, dst, picks, count := must(NewPlan()), deviceRamp(t, 3), deviceRamp(t, 3), deviceRamp(t, 1)
	defer plan.Close()
	ok(t, AddBlocks(plan, views{dst.View}, views{deviceRamp(t, 8).Flip(X)}, Indices{Src: picks, Count: count}))
	ok(t, errors.Join(Copy(count.View, Slice([]int32{3})), plan.Run()))
	holds(t, dst.View, 7, 6, 5)
	ok(t, errors.Join(Copy(picks.View, Slice([]int32{7, 4, 5})), Copy(count.View, Slice([]int32{2}))))
	ok(t, errors.Join(picks.Close(), count.Close(), plan.Run()))
	holds(t, dst.View, 0, 3, 5)
}

func TestBadIndexedCopiesNameTheCause(t *testing.T) {
	whole := Slice(make([]int32, 8))
	dst, src := whole.Sub(X, 0, 4).Reshape(2, 2), deviceRamp(t, 6).Reshape(2, 3)
	list := func(values ...int) Integers { return Slice(values) }
	first := Indices{Src: list(0)}
	for name, c := range map[string]struct {
		dsts, srcs views
		indices    Indices
		want       Status
		index      int
		cause      string
	}{
		"past the end":    {views{dst}, views{src}, Indices{Src: list(0, 3)}, ErrOutOfBounds, 1, "3"},
		"negative":        {views{dst}, views{src}, Indices{Src: list(-1)}, ErrOutOfBounds, 0, "-1"},
		"repeated":        {views{dst}, views{src}, Indices{Dst: list(1, 1)}, ErrOverlap, 1, ""},
		"unequal indices": {views{dst}, views{src}, Indices{Dst: list(), Src: list(0)}, ErrInvalidValue, -1, "Dst has 0"},
		"unequal blocks":  {views{dst}, views{src}, Indices{}, ErrInvalidValue, -1, "has 2 blocks"},
		"floats":          {views{dst}, views{src}, Indices{Src: Slice([]float32{0})}, ErrInvalidValue, -1, "Src holds float32"},
		"sparse indices":  {views{dst}, views{src}, Indices{Src: Slice([]int{0, 1}).Flip(X)}, ErrInvalidValue, -1, "Src is not"},
		"short indices":   {views{dst}, views{src}, Indices{Src: Slice([]int{0}).Strided(0, []int{2}, []int{1})}, ErrOutOfBounds, -1, ""},
		"long count":      {views{dst}, views{src}, Indices{Src: list(0), Count: list(1, 1)}, ErrInvalidValue, -1, "Count has 2"},
		"narrow counter":  {views{dst}, views{src}, Indices{Src: list(0), Rejected: deviceRamp(t, 1)}, ErrInvalidValue, -1, "Rejected holds"},
		"unequal lists":   {views{dst}, views{src, src}, first, ErrInvalidValue, -1, "have 2 sources"},
		"other block":     {views{dst}, views{src.Reshape(3, 2)}, first, ErrInvalidValue, -1, "extents [2]"},
		"other layer":     {views{dst, dst.Transpose(X, Y)}, views{src, src}, first, ErrInvalidValue, -1, "destination 1"},
		"read-only":       {views{dst, dst.ReadOnly()}, views{src, src}, first, ErrInvalidValue, -1, "destination 1"},
		"no axis":         {views{dst.At(0, 0).At(0, 0)}, views{src}, first, ErrInvalidValue, -1, "no axis"},
	} {
		t.Run(name, func(t *testing.T) { failsAt(t, CopyIndexed(c.dsts, c.srcs, c.indices), c.want, c.index, c.cause) })
	}
	overhanging := whole.Strided(5, []int{2, 2}, []int{1, 2})
	refused(t, CopyIndexed(views{dst, overhanging}, views{src, src}, first), ErrOutOfBounds)
	ok(t, CopyIndexed[int32](nil, nil, first))
	holds(t, whole, make([]int32, 8)...)
}
