package pitchcopy

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math/rand/v2"
	"testing"
)

func TestReshapeKeepsTheOrderOfElements(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	accepted := 0
	for range 300 {
		view := Slice(ramp(4*6*6)).Reshape(4, 6, 6)
		for range random.IntN(3) {
			a := random.IntN(3)
			half := (view.Extent()[a] + 1) / 2
			view = []View[int32]{view.Flip(a), view.Step(a, 2), view.Sub(a, 0, half), view.Transpose(a, X)}[random.IntN(4)]
		}
		want := elements(t, view)
		var extents []int
		for left := len(want); left > 1; {
			if extent := 1 + random.IntN(left); left%extent == 0 {
				extents, left = append(extents, extent), left/extent
			}
		}
		if reshaped := view.Reshape(extents...); reshaped.Err() == nil {
			accepted++
			equal(t, elements(t, reshaped), want)
		}
	}
	if accepted < 100 {
		t.Error("only", accepted, "were accepted")
	}
}

func TestAtStepAndAs(t *testing.T) {
	box := deviceRamp(t, 24).Reshape(4, 3, 2)
	holds(t, box.At(Z, 1).At(X, 2), 14, 18, 22)
	holds(t, box.Reshape(24).Step(X, 10), 0, 10, 20)
	holds(t, box.Reshape(24).Step(X, 1<<62), 0)
	holds(t, box.At(X, 1).At(X, 1).At(X, 1).Reshape(1), 17)
	holds(t, box.Sub(X, 0, 0).Reshape(0))
	equal(t, elements(t, As[[2]int32](box).At(Y, 2)), [][2]int32{{8, 9}, {10, 11}, {20, 21}, {22, 23}})

	for name, c := range map[string]struct {
		err  error
		want Status
	}{
		"another count":    {box.Reshape(5, 5).Err(), ErrInvalidValue},
		"negative extents": {box.Reshape(-4, -6).Err(), ErrInvalidValue},
		"wrapping extents": {box.Reshape(1<<61+3, 8).Err(), ErrInvalidValue},
		"joined over gaps": {box.Sub(X, 0, 2).Reshape(12).Err(), ErrInvalidValue},
		"past the end":     {box.At(Y, 3).Err(), ErrOutOfBounds},
		"no such axis":     {box.At(3, 0).Err(), ErrInvalidValue},
		"no step":          {box.Step(X, 0).Err(), ErrInvalidValue},
		"sparse row":       {As[byte](box.Step(X, 2)).Err(), ErrInvalidValue},
		"part of one":      {As[[3]int32](box).Err(), ErrInvalidValue},
		"pointers":         {As[*int](box).Err(), ErrInvalidValue},
		"no size":          {As[struct{}](box).Err(), ErrInvalidValue},
	} {
		t.Run(name, func(t *testing.T) { refused(t, c.err, c.want) })
	}
}

func TestTwelveShuffledAxes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	twos := []int{2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}
	for kinds := range 9 {
		dense := placed(t, kinds, ramp(4096)).Reshape(twos...)
		src, bits := dense, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
		random.Shuffle(12, func(a, b int) { src, bits[a], bits[b] = src.Transpose(a, b), bits[b], bits[a] })
		want := make([]int32, 4096)
		for i := range want {
			for axis, bit := range bits {
				want[i] |= int32(i >> axis & 1 << bit)
			}
		}
		dst := placed(t, kinds/3, make([]int32, 4096)).Reshape(twos...)
		switch plan := must(NewPlan()); (kinds + kinds/3) % 3 {
		case 0:
			ok(t, Copy(dst, src))
		case 1:
			ok(t, CopyMany([]View[int32]{dst}, []View[int32]{src}))
		default:
			ok(t, Add(plan, dst, src))
			ok(t, plan.Run())
		}
		holds(t, dst.Reshape(4096), want...)
		holds(t, dense.Reshape(4096), ramp(4096)...)
	}
}

func scramble(pix []byte) {
	for i := range pix {
		pix[i] = byte(i%251 + 1)
	}
}

// cropsAgree copies part of one image into another through the device, as draw.Draw would.
func cropsAgree[T any, I interface {
	draw.Image
	SubImage(image.Rectangle) image.Image
}](t *testing.T, create func(image.Rectangle) I, view func(I) View[T]) {
	src := create(image.Rect(-3, -2, 9, 7))
	for i := range 12 * 9 {
		n := uint16(600 * i)
		src.Set(i%12-3, i/12-2, color.NRGBA64{n, n + 1000, 7 * n, 0xffff - n/2})
	}
	from, to := image.Rect(4, 3, 9, 7), image.Rect(1, 2, 6, 6)
	got, blank := create(image.Rect(0, 0, 8, 8)), create(image.Rect(0, 0, 8, 8))
	tile := must(NewPitched[T](0, 5, 4))
	defer tile.Close()
	ok(t, Copy(tile.View, view(src.SubImage(from).(I))))
	ok(t, Copy(view(got.SubImage(to).(I)), tile.View))
	for i := range 64 {
		at := image.Pt(i%8, i/8)
		want := blank.At(at.X, at.Y)
		if at.In(to) {
			want = src.At(at.X+3, at.Y+1)
		}
		if got.At(at.X, at.Y) != want {
			t.Fatalf("%T at %v is %v, want %v", got, at, got.At(at.X, at.Y), want)
		}
	}
}

func TestEachKindOfImage(t *testing.T) {
	cropsAgree(t, image.NewNRGBA, NRGBA)
	cropsAgree(t, image.NewCMYK, CMYK)
	cropsAgree(t, image.NewGray, Gray)
	cropsAgree(t, image.NewAlpha, Alpha)
	cropsAgree(t, image.NewGray16, Gray16)
	cropsAgree(t, image.NewAlpha16, Alpha16)
	cropsAgree(t, image.NewRGBA64, RGBA64)
	cropsAgree(t, image.NewNRGBA64, NRGBA64)
	cropsAgree(t, func(r image.Rectangle) *image.Paletted { return image.NewPaletted(r, palette.Plan9) }, Paletted)
}

func TestSixteenBitSamplesBecomeLittleEndian(t *testing.T) {
	img, samples := image.NewGray16(image.Rect(0, 0, 2, 1)), must(NewPitched[uint16](0, 2, 1))
	defer samples.Close()
	img.SetGray16(1, 0, color.Gray16{Y: 0x1234})
	ok(t, Copy(As[byte](samples.View).Reshape(2, 2, 1), As[byte](Gray16(img)).Reshape(2, 2, 1).Flip(0)))
	equal(t, elements(t, samples.View), []uint16{0, 0x1234})
}

func TestPlanesHoldTheSamplesOfEveryPixel(t *testing.T) {
	for ratio := range subsampling {
		whole := image.NewNYCbCrA(image.Rect(0, 0, 13, 7), ratio)
		for i, pix := range [][]byte{whole.Y, whole.Cb, whole.Cr[1:], whole.A[1:]} {
			scramble(pix[i/3:])
		}
		for _, bounds := range []image.Rectangle{whole.Rect, image.Rect(3, 1, 10, 6), image.Rect(12, 6, 13, 7), {}} {
			img := whole.SubImage(bounds).(*image.NYCbCrA)
			y, cb, cr, a := NYCbCrA(img)
			var wantY, wantCb, wantCr, wantA []byte
			seen := map[int]bool{}
			for row := bounds.Min.Y; row < bounds.Max.Y; row++ {
				for column := bounds.Min.X; column < bounds.Max.X; column++ {
					pixel := img.NYCbCrAAt(column, row)
					wantY, wantA = append(wantY, pixel.Y), append(wantA, pixel.A)
					if sample := img.COffset(column, row); !seen[sample] {
						wantCb, wantCr, seen[sample] = append(wantCb, pixel.Cb), append(wantCr, pixel.Cr), true
					}
				}
			}
			equal(t, elements(t, y), wantY)
			equal(t, elements(t, cb), wantCb)
			equal(t, elements(t, cr), wantCr)
			equal(t, elements(t, a), wantA)
		}
	}
	_, cb, _ := YCbCr(&image.YCbCr{SubsampleRatio: 99})
	refused(t, cb.Err(), ErrInvalidValue)
}

func TestAnImageFillsOneSlotOfABatch(t *testing.T) {
	const side = 224
	img := image.NewGray(image.Rect(0, 0, side, side))
	scramble(img.Pix)
	want := make([]byte, 3*side*side)
	batch := placed(t, 2, want).Pitched3D(side, side, 3, side, side)
	ok(t, Copy(batch.At(Z, 0), Gray(img)))
	ok(t, Copy(batch.Sub(Z, 2, 3), Gray(img).Reshape(side, side, 1)))
	copy(want, img.Pix)
	copy(want[2*side*side:], img.Pix)
	equal(t, elements(t, batch), want)
}

func TestPlanesBecomeNV12InAPitchedBuffer(t *testing.T) {
	const width, height = 6, 4
	img := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	scramble(img.Y)
	scramble(img.Cb)
	scramble(img.Cr[2:])
	frame := must(NewPitched[byte](0, width, height*3/2))
	defer frame.Close()
	y, cb, cr := YCbCr(img)
	chroma := frame.Sub(Y, height, height*3/2).Reshape(2, width/2, height/2)
	ok(t, CopyMany([]View[byte]{frame.Sub(Y, 0, height), chroma.At(0, 0), chroma.At(0, 1)}, []View[byte]{y, cb, cr}))

	want := append([]byte{}, img.Y...)
	for i := range img.Cb {
		want = append(want, img.Cb[i], img.Cr[i])
	}
	equal(t, elements(t, frame.View), want)
}
