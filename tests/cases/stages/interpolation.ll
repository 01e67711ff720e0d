; The pixel lies a quarter of the way to the second vertex, whose w is 3. A varying that is 1 at the
; first vertex, 11 at the second and 1 at the third is therefore 1 if flat, 3.5 on the screen and 2 in
; perspective. The position's w is 1/w.
; RUN: render --color 0=r32float,1x1 --color 1=r32float --color 2=r32float --color 3=r32float --print 0 --print 1 --print 2 --print 3 \
;   --attribute at=f32:-1,1,0,1,9,3,0,3,-1,-3,0,1 --attribute value=f32:1,11,1
; CHECK-NEAR: 1e-5 1
; CHECK-NEAR: 1e-5 3.5
; CHECK-NEAR: 1e-5 2
; CHECK-NEAR: 1e-5 0.833333
; RUN: translate --entry vs
; CHECK: Invariant

%vs.out = type <{ <4 x float>, float, float, float }>
define %vs.out @vs(<4 x float> %at, float %value) {
  %give0 = insertvalue %vs.out undef, <4 x float> %at, 0
  %give1 = insertvalue %vs.out %give0, float %value, 1
  %give2 = insertvalue %vs.out %give1, float %value, 2
  %give3 = insertvalue %vs.out %give2, float %value, 3
  ret %vs.out %give3
}

%fs.out = type <{ float, float, float, float }>
define %fs.out @fs(float %a, float %b, float %c, <4 x float> %position) {
  %w = extractelement <4 x float> %position, i32 3
  %give0 = insertvalue %fs.out undef, float %a, 0
  %give1 = insertvalue %fs.out %give0, float %b, 1
  %give2 = insertvalue %fs.out %give1, float %c, 2
  %give3 = insertvalue %fs.out %give2, float %w, 3
  ret %fs.out %give3
}

!air.vertex = !{!8}
!air.fragment = !{!19}
!0 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"at"}
!1 = !{i32 1, !"air.vertex_input", !"air.location_index", i32 1, i32 1, !"air.arg_type_name", !"float", !"air.arg_name", !"value"}
!2 = !{!"air.position", !"air.invariant", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!3 = !{!"air.vertex_output", !"generated(1a)", !"air.arg_type_name", !"float", !"air.arg_name", !"a"}
!4 = !{!"air.vertex_output", !"generated(1b)", !"air.arg_type_name", !"float", !"air.arg_name", !"b"}
!5 = !{!"air.vertex_output", !"generated(1c)", !"air.arg_type_name", !"float", !"air.arg_name", !"c"}
!6 = !{!2, !3, !4, !5}
!7 = !{!0, !1}
!8 = !{ptr @vs, !6, !7}
!9 = !{i32 0, !"air.fragment_input", !"generated(1a)", !"air.flat", !"air.arg_type_name", !"float", !"air.arg_name", !"a"}
!10 = !{i32 1, !"air.fragment_input", !"generated(1b)", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float", !"air.arg_name", !"b"}
!11 = !{i32 2, !"air.fragment_input", !"generated(1c)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float", !"air.arg_name", !"c"}
!12 = !{i32 3, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!13 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float", !"air.arg_name", !"flat"}
!14 = !{!"air.render_target", i32 1, i32 0, !"air.arg_type_name", !"float", !"air.arg_name", !"linear"}
!15 = !{!"air.render_target", i32 2, i32 0, !"air.arg_type_name", !"float", !"air.arg_name", !"perspective"}
!16 = !{!"air.render_target", i32 3, i32 0, !"air.arg_type_name", !"float", !"air.arg_name", !"w"}
!17 = !{!13, !14, !15, !16}
!18 = !{!9, !10, !11, !12}
!19 = !{ptr @fs, !17, !18}
