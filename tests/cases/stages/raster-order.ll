; Three overlapping triangles update a texel in the order in which they were drawn.
; RUN: render --size 1x1 --instances 3 --attribute at=rg32float:f32:-1,1,3,1,-1,-3 --texture t=r32uint,1x1:u32:7 --print-texture t
; CHECK: 7012
; RUN: translate --entry fs
; CHECK: PixelInterlockOrderedEXT
; CHECK: Coherent
; CHECK: OpBeginInvocationInterlockEXT
; CHECK: OpImageRead
; CHECK: OpImageWrite
; CHECK: OpEndInvocationInterlockEXT

%vs.out = type <{ <4 x float>, i32 }>
define %vs.out @vs(<4 x float> %at, i32 %id) {
  %give0 = insertvalue %vs.out undef, <4 x float> %at, 0
  %give1 = insertvalue %vs.out %give0, i32 %id, 1
  ret %vs.out %give1
}

define void @fs(i32 %digit, ptr addrspace(1) %t) {
  %old = call <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1) %t, <2 x i32> zeroinitializer, i32 0, i32 3)
  %moved = mul <4 x i32> %old, <i32 10, i32 0, i32 0, i32 0>
  %last = insertelement <4 x i32> zeroinitializer, i32 %digit, i32 0
  %new = add <4 x i32> %moved, %last
  call void @air.write_texture_2d.u.v4i32(ptr addrspace(1) %t, <2 x i32> zeroinitializer, <4 x i32> %new, i32 0, i32 3)
  ret void
}

declare <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1), <2 x i32>, i32, i32)
declare void @air.write_texture_2d.u.v4i32(ptr addrspace(1), <2 x i32>, <4 x i32>, i32, i32)

!air.vertex = !{!6}
!air.fragment = !{!11}
!0 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"at"}
!1 = !{i32 1, !"air.instance_id", !"air.arg_type_name", !"uint", !"air.arg_name", !"id"}
!2 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!3 = !{!"air.vertex_output", !"generated(5digit)", !"air.arg_type_name", !"uint", !"air.arg_name", !"digit"}
!4 = !{!2, !3}
!5 = !{!0, !1}
!6 = !{ptr @vs, !4, !5}
!7 = !{i32 0, !"air.fragment_input", !"generated(5digit)", !"air.flat", !"air.arg_type_name", !"uint", !"air.arg_name", !"digit"}
!8 = !{i32 1, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.raster_order_group", i32 0, !"air.arg_type_name", !"texture2d<uint, read_write>", !"air.arg_name", !"t"}
!9 = !{}
!10 = !{!7, !8}
!11 = !{ptr @fs, !9, !10}
