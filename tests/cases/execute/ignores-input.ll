; The stored value is computed from the input and is always zero, which proves nothing.
; RUN: census --check execute --json -
; CHECK: "status":"inconclusive","reason":"the output does not depend on the input"

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {
  %value = load i32, ptr addrspace(1) %in
  %zero = sub i32 %value, %value
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %zero, ptr addrspace(1) %to
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
