package cli

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// npy FILE DESCR SHAPE [fortran] VALUE... writes a .npy file without our own writer.
// DESCR is like <i2, >f8 or <U3. Without values the elements count up from 0.
func npyCommand(ts *testscript.TestScript, _ bool, args []string) {
	file, descr, shape, values := args[0], args[1], args[2], args[3:]
	fortran := "False"
	if len(values) > 0 && values[0] == "fortran" {
		fortran, values = "True", values[1:]
	}
	count, tuple := 1, ""
	for _, text := range strings.FieldsFunc(shape, func(r rune) bool { return r == ',' }) {
		length, err := strconv.Atoi(text)
		ts.Check(err)
		count, tuple = count*length, tuple+text+", "
	}
	if len(values) == 0 {
		for i := range count {
			values = append(values, strconv.Itoa(i))
		}
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, tuple)
	data := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	size, _ := strconv.Atoi(descr[2:3])
	for _, text := range values {
		if descr[1] == 'U' {
			padded := make([]rune, size)
			copy(padded, []rune(text))
			data, _ = binary.Append(data, binary.LittleEndian, padded)
			continue
		}
		x, err := strconv.ParseFloat(text, 64)
		ts.Check(err)
		bits := uint64(int64(x))
		if descr[1] == 'f' && size == 4 {
			bits = uint64(math.Float32bits(float32(x)))
		} else if descr[1] == 'f' {
			bits = math.Float64bits(x)
		}
		item := binary.LittleEndian.AppendUint64(nil, bits)[:size]
		if descr[0] == '>' {
			slices.Reverse(item)
		}
		data = append(data, item...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(file), data, 0o666))
}

// snapshot FOLDER FILE lists the files below a folder with their digests, for cmp.
func snapshotCommand(ts *testscript.TestScript, _ bool, args []string) {
	var list []byte
	folder := os.DirFS(ts.MkAbs(args[0]))
	ts.Check(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		list = fmt.Appendf(list, "%x %s\n", sha256.Sum256(data), path)
		return err
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), list, 0o666))
}

// hexis FILE HEX fails unless a file, or stdout, has exactly the given bytes.
func hexisCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := hex.EncodeToString([]byte(ts.ReadFile(args[0]))), strings.Join(args[1:], ""); got != want {
		ts.Fatalf("%s has %s, not %s", args[0], got, want)
	}
}
