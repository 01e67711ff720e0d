; Ids include their bases. A function that returns nothing runs for its stores alone.
; RUN: render --size 1x1 --primitive points --vertices 2 --base-vertex 5 --instances 2 --base-instance 7 \
;   --buffer out=zeros:32 --print-buffer out:u32
; CHECK: 5 7 6 7 5 8 6 8
; RUN: translate --emit-meta -
; CHECK: "shaderDrawParameters"
; CHECK: "vertexPipelineStoresAndAtomics"

define void @vs(i32 %vertex, i16 %instance, i32 %first, i16 %first_instance, ptr addrspace(1) %out) {
  %column = sub i32 %vertex, %first
  %short = sub i16 %instance, %first_instance
  %row = zext i16 %short to i32
  %to = getelementptr [2 x [2 x i32]], ptr addrspace(1) %out, i32 %row, i32 %column, i32 0
  store i32 %vertex, ptr addrspace(1) %to
  %wide = zext i16 %instance to i32
  %next = getelementptr i32, ptr addrspace(1) %to, i32 1
  store i32 %wide, ptr addrspace(1) %next
  ret void
}

!air.vertex = !{!7}
!0 = !{i32 0, !"air.vertex_id", !"air.arg_type_name", !"uint", !"air.arg_name", !"vertex"}
!1 = !{i32 1, !"air.instance_id", !"air.arg_type_name", !"ushort", !"air.arg_name", !"instance"}
!2 = !{i32 2, !"air.base_vertex", !"air.arg_type_name", !"uint", !"air.arg_name", !"first"}
!3 = !{i32 3, !"air.base_instance", !"air.arg_type_name", !"ushort", !"air.arg_name", !"first_instance"}
!4 = !{i32 4, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!5 = !{}
!6 = !{!0, !1, !2, !3, !4}
!7 = !{ptr @vs, !5, !6}
