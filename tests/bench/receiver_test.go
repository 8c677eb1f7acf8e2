package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestReceiverRefusesAWrongDelivery(t *testing.T) {
	body := func(index, id int) string {
		row, _ := json.Marshal(orderOf(id))
		return fmt.Sprintf(`{"payload":[{"index":%d,"events":[{"op":"INSERT","table":"orders","new_row_id":%d,"after":%s}]}]}`,
			index, id, row)
	}
	for name, bodies := range map[string][]string{
		"right":     {body(5, 1), body(6, 2)},
		"short":     {body(5, 1)},
		"repeated":  {body(5, 1), body(6, 1)},
		"reordered": {body(6, 1), body(5, 2)},
		"altered":   {body(5, 1), strings.Replace(body(6, 2), "pending", "paid", 1)},
		"cut":       {body(5, 1), body(6, 2)[:20]},
	} {
		r := &receiver{}
		for _, b := range bodies {
			r.bodies = append(r.bodies, []byte(b))
		}
		if err := r.check(2); (err == nil) != (name == "right") {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}
