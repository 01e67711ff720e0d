; A sum across the SIMD-group, at each of lavapipe's widths.
; RUN: census --check execute --json -
; EACH: lanes
; CHECK: "status":"pass"

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %value = load i32, ptr addrspace(1) %from
  %sum = call i32 @air.simd_sum.u.i32(i32 %value)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

declare i32 @air.simd_sum.u.i32(i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"uint", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_type_name", !"uint", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
