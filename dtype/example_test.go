package dtype_test

import (
	"fmt"
	"log"

	"github.com/zarr/zarr/dtype"
)

func ExampleParse() {
	for _, name := range []string{"<f4", "bfloat16", "U10", "M8[ns]"} {
		t, err := dtype.Parse(name)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(t, t.Size(), t == dtype.Float32)
	}
	// Output:
	// float32 4 true
	// bfloat16 2 false
	// U10 40 false
	// datetime64[ns] 8 false
}

func ExampleStruct() {
	t, err := dtype.Struct(
		dtype.Field{Name: "id", Type: dtype.Int32},
		dtype.Field{Name: "valid", Type: dtype.Bool},
		dtype.Field{Name: "depth", Type: dtype.Float64},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t, "takes", t.Size(), "bytes")
	for _, f := range t.Fields() {
		fmt.Println(f.Name, "starts at", f.Offset)
	}
	// Output:
	// struct{id int32; valid bool; depth float64} takes 13 bytes
	// id starts at 0
	// valid starts at 4
	// depth starts at 5
}
