; Varyings link by name. The fragment function takes some of them, in another order, and the vertex
; function never writes `spare`. It lacks `normal`, which the fragment function never reads.
; RUN: render --vertex vs --fragment fs --color 0=rgba32float,1x1 --attribute at=rg32float:f32:-1,1,3,1,-1,-3 --print 0
; EACH: portable
; CHECK: 5,0.25,-7,6
;
; Translated apart, the two still agree, and a numbered varying has its number.
; The others are FNV-1a of the name, with its halves folded by xor, modulo 28.
; RUN: translate --entry vs
; RUN: translate --entry fs
; CHECK-COUNT-1: OpDecorate %shade Location 4
; CHECK-COUNT-1: OpDecorate %count Location 13
; CHECK-COUNT-1: OpDecorate %user_locn3_ Location 3
; RUN: translate --entry vs
; CHECK: OpDecorate %spare Location
;
; RUN: render --vertex vs --fragment misfit --size 1x1 --attribute at=rg32float:f32:-1,1,3,1,-1,-3 --print 0
; REFUSED: varying `shade` is half in the vertex shader and float2 in the fragment shader
; RUN: render --vertex vs --fragment greedy --size 1x1 --attribute at=rg32float:f32:-1,1,3,1,-1,-3 --print 0
; REFUSED: takes varying `normal` (float3), which the vertex shader does not give
; RUN: translate --entry vs --emit-meta %t/vs.json
; STATUS: 0
; RUN: translate --entry misfit --vertex-meta %t/vs.json
; REFUSED: varying `shade` is half in the vertex shader and float2 in the fragment shader

%vs.out = type <{ <4 x float>, half, <3 x float>, <2 x float>, i16 }>
define %vs.out @vs(<4 x float> %at, <4 x float> %unused) {
  %give0 = insertvalue %vs.out undef, <4 x float> %at, 0
  %give1 = insertvalue %vs.out %give0, half 0.25, 1
  %give3 = insertvalue %vs.out %give1, <2 x float> <float 5.0, float 6.0>, 3
  %give4 = insertvalue %vs.out %give3, i16 -7, 4
  ret %vs.out %give4
}

define <4 x float> @fs(i16 %count, <2 x float> %named_otherwise, half %shade, <3 x float> %normal) {
  %wide = fpext half %shade to float
  %number = sitofp i16 %count to float
  %a = shufflevector <2 x float> %named_otherwise, <2 x float> undef, <4 x i32> <i32 0, i32 0, i32 0, i32 1>
  %b = insertelement <4 x float> %a, float %wide, i32 1
  %c = insertelement <4 x float> %b, float %number, i32 2
  ret <4 x float> %c
}

define void @misfit(<2 x float> %shade) {
  %read = fneg <2 x float> %shade
  ret void
}

define void @greedy(<3 x float> %normal) {
  %read = fneg <3 x float> %normal
  ret void
}

!air.vertex = !{!9}
!air.fragment = !{!16, !20, !23}
!0 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 2, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"at"}
!1 = !{i32 1, !"air.vertex_input", !"air.location_index", i32 5, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"unused"}
!2 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!3 = !{!"air.vertex_output", !"generated(5shade)", !"air.arg_type_name", !"half", !"air.arg_name", !"shade"}
!4 = !{!"air.vertex_output", !"generated(5spare)", !"air.arg_type_name", !"float3", !"air.arg_name", !"spare"}
!5 = !{!"air.vertex_output", !"user(locn3)", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!6 = !{!"air.vertex_output", !"generated(5count)", !"air.arg_type_name", !"short", !"air.arg_name", !"count"}
!7 = !{!2, !3, !4, !5, !6}
!8 = !{!0, !1}
!9 = !{ptr @vs, !7, !8}
!10 = !{i32 0, !"air.fragment_input", !"generated(5count)", !"air.flat", !"air.arg_type_name", !"short", !"air.arg_name", !"count"}
!11 = !{i32 1, !"air.fragment_input", !"user(locn3)", !"air.flat", !"air.arg_type_name", !"float2", !"air.arg_name", !"named_otherwise"}
!12 = !{i32 2, !"air.fragment_input", !"generated(5shade)", !"air.flat", !"air.arg_type_name", !"half", !"air.arg_name", !"shade"}
!13 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!14 = !{!13}
!15 = !{!10, !11, !12, !24}
!16 = !{ptr @fs, !14, !15}
!17 = !{i32 0, !"air.fragment_input", !"generated(5shade)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float2", !"air.arg_name", !"shade"}
!18 = !{}
!19 = !{!17}
!20 = !{ptr @misfit, !18, !19}
!21 = !{i32 0, !"air.fragment_input", !"generated(6normal)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float3", !"air.arg_name", !"normal"}
!22 = !{!21}
!23 = !{ptr @greedy, !18, !22}
!24 = !{i32 3, !"air.fragment_input", !"generated(6normal)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float3", !"air.arg_name", !"normal"}
