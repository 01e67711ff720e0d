; Any bytes at all are right for this kernel, so it cannot pass.
; RUN: census --check execute --json -
; CHECK: "status":"inconclusive","reason":"the output is undefined, or too loose to compare"

define void @k(ptr addrspace(1) %out, ptr addrspace(3) %shared) {
  %value = load i32, ptr addrspace(3) %shared
  store i32 %value, ptr addrspace(1) %out
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"shared"}
