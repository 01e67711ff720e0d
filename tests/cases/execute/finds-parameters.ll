; The kernel writes only if its mode is 77, and needs a byte stride that is a multiple of 4.
; RUN: census --check execute --json -
; EACH: pointers portable
; CHECK: "status":"pass","reason":"","coverage":1.0

define void @k(ptr addrspace(2) %mode, ptr addrspace(2) %stride, ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {
entry:
  %chosen = load i32, ptr addrspace(2) %mode
  %on = icmp eq i32 %chosen, 77
  br i1 %on, label %work, label %exit
work:
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %x = load float, ptr addrspace(1) %from
  %y = call fast float @air.fast_exp.f32(float %x)
  %bytes = load i32, ptr addrspace(2) %stride
  %offset = mul i32 %bytes, %i
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %offset
  store float %y, ptr addrspace(1) %to, align 4
  br label %exit
exit:
  ret void
}

declare float @air.fast_exp.f32(float)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4, !5}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"uint", !"air.arg_name", !"mode"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.arg_type_name", !"uint", !"air.arg_name", !"stride"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read", !"air.arg_type_name", !"float", !"air.arg_name", !"in"}
!4 = !{i32 3, !"air.buffer", !"air.location_index", i32 3, i32 1, !"air.read_write", !"air.arg_type_name", !"char", !"air.arg_name", !"out"}
!5 = !{i32 4, !"air.thread_position_in_grid"}
