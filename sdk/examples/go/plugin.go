package main

/*
#include <belay/abi.h>

void complete(belay_host* host, belay_call_id call, uint32_t status, _GoString_ answer);
*/
import "C"

import (
	"encoding/json"
	"fmt"
	"unsafe"
)

type toolCall struct {
	Input struct {
		File string `json:"file"`
	} `json:"input"`
}

type toolResult struct {
	Content string `json:"content"`
	IsError bool   `json:"is_error"`
}

// In C's memory, since the host keeps the pointer.
var descriptionBytes = C.belay_bytes{data: C.CString(description), size: C.uint64_t(len(description))}

//export goDescribe
func goDescribe() C.belay_bytes {
	return descriptionBytes
}

//export goCreate
func goCreate(host *C.belay_host, call *C.belay_call) {
	C.complete(host, call.id, C.BELAY_ANSWERED, listing)
}

//export goStart
func goStart(host *C.belay_host, call *C.belay_call) {
	defer func() {
		if cause := recover(); cause != nil {
			C.complete(host, call.id, C.BELAY_FAILED, fmt.Sprint(cause))
		}
	}()
	answer, err := callTool(C.GoBytes(unsafe.Pointer(call.payload.data), C.int(call.payload.size)))
	if err != nil {
		C.complete(host, call.id, C.BELAY_FAILED, err.Error())
		return
	}
	C.complete(host, call.id, C.BELAY_ANSWERED, string(answer))
}

func callTool(payload []byte) ([]byte, error) {
	var call toolCall
	if err := json.Unmarshal(payload, &call); err != nil {
		return nil, err
	}
	text, err := outline(call.Input.File)
	if err != nil {
		return json.Marshal(toolResult{Content: err.Error(), IsError: true})
	}
	return json.Marshal(toolResult{Content: text})
}
