; Vertex amplification is multiview. Any other pass has one view, whose index is 0.
; RUN: render --size 1x1 --primitive points --vertices 1 --buffer out=u32:9,9 --print-buffer out
; CHECK: 0 1
; RUN: translate
; CHECK: BuiltIn ViewIndex
; CHECK-COUNT-1: SpecId 998

define void @vs(i32 %view, i32 %views, ptr addrspace(1) %out) {
  store i32 %view, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %views, ptr addrspace(1) %out1, align 4
  ret void
}

!air.vertex = !{!5}
!0 = !{i32 0, !"air.amplification_id", !"air.arg_type_name", !"uint", !"air.arg_name", !"view"}
!1 = !{i32 1, !"air.amplification_count", !"air.arg_type_name", !"uint", !"air.arg_name", !"views"}
!2 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{}
!4 = !{!0, !1, !2}
!5 = !{ptr @vs, !3, !4}
