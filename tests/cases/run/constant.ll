; The smallest kernel: a store through one buffer, on both engines.
; RUN: run --grid 1 --threadgroup 1 --buffer out=u32:1,2 --print out
; EACH: pointers portable
; CHECK: 7 2
; RUN: translate
; CHECK: OpEntryPoint GLCompute
; CHECK-COUNT-1: OpStore
; RUN: run --grid 1 --threadgroup 1
; REFUSED: buffer 0 (`out`)

define void @k(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
