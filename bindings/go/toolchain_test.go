package pitchcopy

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

// compareWithHeader has the C compiler check each expression's value.
func compareWithHeader(facts map[string]uintptr) (string, error) {
	source := "#include <pitchcopy.h>\n"
	for c, value := range facts {
		source += fmt.Sprintf("_Static_assert(%s == %d, \"%[1]s is %[2]d in Go\");\n", c, value)
	}
	compiler := exec.Command("sh", "-c", "cc $(pkg-config --cflags pitchcopy) -fsyntax-only -x c -")
	compiler.Stdin = strings.NewReader(source)
	output, err := compiler.CombinedOutput()
	return string(output), err
}

func TestToolchainAgreesWithTheHeader(t *testing.T) {
	facts := map[string]uintptr{
		"PC_ERR_INVALID_VALUE": uintptr(ErrInvalidValue),
		"PC_ERR_OUT_OF_BOUNDS": uintptr(ErrOutOfBounds),
		"PC_ERR_OVERLAP":       uintptr(ErrOverlap),
		"PC_ERR_NOT_SUPPORTED": uintptr(ErrNotSupported),
		"PC_ERR_NO_DRIVER":     uintptr(ErrNoDriver),
		"PC_ERR_NO_DEVICE":     uintptr(ErrNoDevice),
		"PC_ERR_OUT_OF_MEMORY": uintptr(ErrOutOfMemory),
		"PC_ERR_DRIVER":        uintptr(ErrDriver),
		"PC_ERR_INTERNAL":      uintptr(ErrInternal),
		"PC_MEMORY_AUTO":       uintptr(anyMemory),
		"PC_MEMORY_HOST":       uintptr(hostMemory),
		"PC_MEMORY_DEVICE":     uintptr(deviceMemory),
		"PC_MAX_RANK":          MaxRank,
		"PC_MAX_STRIDED_RANK":  MaxViewRank,
	}
	for name, goType := range map[string]reflect.Type{
		"pc_error":           reflect.TypeFor[cError](),
		"pc_options":         reflect.TypeFor[cOptions](),
		"pc_memcpynd_params": reflect.TypeFor[cParams](),
		"pc_indices":         reflect.TypeFor[cIndices](),
		"pc_indexed_params":  reflect.TypeFor[cIndexedParams](),
		"pc_device_info":     reflect.TypeFor[cDeviceInfo](),
	} {
		facts["sizeof("+name+")"] = goType.Size()
		for _, field := range reflect.VisibleFields(goType) {
			facts[fmt.Sprintf("offsetof(%s, %s)", name, field.Name)] = field.Offset
			facts[fmt.Sprintf("sizeof(((%s *)0)->%s)", name, field.Name)] = field.Type.Size()
		}
	}
	if output, err := compareWithHeader(facts); err != nil {
		t.Error(err, output)
	}
	if output, _ := compareWithHeader(map[string]uintptr{"PC_OK": 1}); !strings.Contains(output, "PC_OK is 1 in Go") {
		t.Error("a planted difference went unnoticed:", output)
	}
}

func TestToolchainRefusesAWrongElementType(t *testing.T) {
	output, _ := exec.Command("go", "build", "-o", t.TempDir(), "./testdata/wrongtype").CombinedOutput()
	for _, complaint := range []string{"does not match", "cannot convert"} {
		if !strings.Contains(string(output), complaint) {
			t.Errorf("no %q in: %s", complaint, output)
		}
	}
}
