; Y points up in clip space and down in pixels, and clockwise triangles face the front, whether the
; viewport or the shader flips. The triangle covers the top row only.
; RUN: render --color 0=rgba32float,1x2 --attribute at=f32:-1,0,0.25,-1,4,0.25,3,0,0.25 --print 0
; RUN: render --color 0=rgba32float,1x2 --attribute at=f32:-1,0,0.25,-1,4,0.25,3,0,0.25 --print 0 --flip-y
; CHECK: 0.5,0.5,0.25,1
; CHECK: 0,0,0,0
; RUN: render --color 0=rgba32float,1x2 --attribute at=f32:-1,0,0.25,3,0,0.25,-1,4,0.25 --print 0
; CHECK: 0.5,0.5,0.25,-1
; CHECK: 0,0,0,0
; RUN: translate --entry vs --flip-y --emit-meta -
; CHECK: "flips_y": true

define <4 x float> @vs(<3 x float> %at) {
  %long = shufflevector <3 x float> %at, <3 x float> <float 1.0, float 1.0, float 1.0>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x float> %long
}

define <4 x float> @fs(<4 x float> %position, i1 %front) {
  %side = select i1 %front, float 1.0, float -1.0
  %color = insertelement <4 x float> %position, float %side, i32 3
  ret <4 x float> %color
}

!air.vertex = !{!4}
!air.fragment = !{!10}
!0 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float3", !"air.arg_name", !"at"}
!1 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!2 = !{!1}
!3 = !{!0}
!4 = !{ptr @vs, !2, !3}
!5 = !{i32 0, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!6 = !{i32 1, !"air.front_facing", !"air.arg_type_name", !"bool", !"air.arg_name", !"front"}
!7 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!8 = !{!7}
!9 = !{!5, !6}
!10 = !{ptr @fs, !8, !9}
