; A launch that writes nothing proves nothing.
; RUN: census --check execute --json -
; CHECK: "status":"inconclusive","reason":"no launch was found that writes anything"

define void @k(ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"in"}
