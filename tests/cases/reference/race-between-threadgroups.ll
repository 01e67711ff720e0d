; Nothing orders two threadgroups, so a sum that they share needs an atomic.
; RUN: run --engine reference --grid 1 --threadgroup 1 --buffer sum=u32:5 --print sum
; CHECK: 6
; RUN: run --engine reference --grid 2 --threadgroup 1 --buffer sum=u32:5
; REFUSED: data race: thread (1, 0, 0) reads offset 0 of buffer 0 (`sum`)

define void @k(ptr addrspace(1) %sum) {
  %old = load i32, ptr addrspace(1) %sum
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %sum
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"sum"}
