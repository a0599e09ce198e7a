package pitchcopy

import (
	"image"
	"image/color"
)

// A BigEndian16 is a 16-bit sample as the standard library's images store it, with its high byte
// first. A copy does not reorder bytes unless its views do; the package's README shows how.
type BigEndian16 [2]byte

func pixels[T any](pix []byte, stride int, bounds image.Rectangle) View[T] {
	return View[T]{layout: Slice(pix).layout}.pitched2D(bounds.Dx(), bounds.Dy(), stride)
}

// RGBA views the pixels of an image or sub-image, with its top left corner at (0, 0).
func RGBA(img *image.RGBA) View[color.RGBA] { return pixels[color.RGBA](img.Pix, img.Stride, img.Rect) }

// NRGBA is like [RGBA].
func NRGBA(img *image.NRGBA) View[color.NRGBA] {
	return pixels[color.NRGBA](img.Pix, img.Stride, img.Rect)
}

// CMYK is like [RGBA].
func CMYK(img *image.CMYK) View[color.CMYK] { return pixels[color.CMYK](img.Pix, img.Stride, img.Rect) }

// Gray is like [RGBA], with a byte for each pixel.
func Gray(img *image.Gray) View[byte] { return pixels[byte](img.Pix, img.Stride, img.Rect) }

// Alpha is like [Gray].
func Alpha(img *image.Alpha) View[byte] { return pixels[byte](img.Pix, img.Stride, img.Rect) }

// Paletted is like [Gray]. It views the pixels' indices, not the palette.
func Paletted(img *image.Paletted) View[byte] { return pixels[byte](img.Pix, img.Stride, img.Rect) }

// Gray16 is like [RGBA], with a 16-bit sample for each pixel.
func Gray16(img *image.Gray16) View[BigEndian16] {
	return pixels[BigEndian16](img.Pix, img.Stride, img.Rect)
}

// Alpha16 is like [Gray16].
func Alpha16(img *image.Alpha16) View[BigEndian16] {
	return pixels[BigEndian16](img.Pix, img.Stride, img.Rect)
}

// RGBA64 is like [RGBA], with four 16-bit samples for each pixel.
func RGBA64(img *image.RGBA64) View[[4]BigEndian16] {
	return pixels[[4]BigEndian16](img.Pix, img.Stride, img.Rect)
}

// NRGBA64 is like [RGBA64].
func NRGBA64(img *image.NRGBA64) View[[4]BigEndian16] {
	return pixels[[4]BigEndian16](img.Pix, img.Stride, img.Rect)
}

// The pixels across and down that share a chroma sample.
var subsampling = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1},
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

// YCbCr views the planes of an image or sub-image. The chroma planes hold every sample that its
// pixels use, so at an odd edge a sub-image shares some with the pixels beside it.
func YCbCr(img *image.YCbCr) (y, cb, cr View[byte]) {
	step, known := subsampling[img.SubsampleRatio]
	var chroma image.Rectangle
	if known && !img.Rect.Empty() {
		// As image.NewYCbCr sizes its planes.
		chroma.Min = image.Pt(img.Rect.Min.X/step.X, img.Rect.Min.Y/step.Y)
		chroma.Max = image.Pt((img.Rect.Max.X+step.X-1)/step.X, (img.Rect.Max.Y+step.Y-1)/step.Y)
	}
	cb, cr = pixels[byte](img.Cb, img.CStride, chroma), pixels[byte](img.Cr, img.CStride, chroma)
	for _, plane := range [...]*View[byte]{&cb, &cr} {
		plane.require(known, ErrInvalidValue, "subsample ratio %d is unknown", int(img.SubsampleRatio))
	}
	return pixels[byte](img.Y, img.YStride, img.Rect), cb, cr
}

// NYCbCrA is like [YCbCr], with an alpha plane.
func NYCbCrA(img *image.NYCbCrA) (y, cb, cr, a View[byte]) {
	y, cb, cr = YCbCr(&img.YCbCr)
	return y, cb, cr, pixels[byte](img.A, img.AStride, img.Rect)
}
