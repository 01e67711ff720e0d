; In a fragment shader a quad is four neighbouring pixels, and a SIMD-group is no wider than the
; device's subgroup. Each pixel gives the position across its quad's diagonal, the sum of x over
; its quad, and its own lane in the quad.
; RUN: render --size 4x2 --color 0=rgba32float --print 0
; CHECK: 1.5,1.5,4,0 0.5,1.5,4,1 3.5,1.5,12,0 2.5,1.5,12,1
; CHECK: 1.5,0.5,4,2 0.5,0.5,4,3 3.5,0.5,12,2 2.5,0.5,12,3
; RUN: translate --subgroup-size 8
; CHECK: OpGroupNonUniformQuadBroadcast
; CHECK-NOT: Workgroup
; A device whose kernels have 32 lanes may give a fragment shader 64, so the maximum is confined.
; RUN: translate --subgroup-size 32
; CHECK: OpGroupNonUniformUMax ... ClusteredReduce
; RUN: render --size 4x2 --color 0=rgba32float --print 0 --simd-width 8
; CHECK: 1.5,1.5,4,0 0.5,1.5,4,1 3.5,1.5,12,0 2.5,1.5,12,1
; CHECK: 1.5,0.5,4,2 0.5,0.5,4,3 3.5,0.5,12,2 2.5,0.5,12,3

define <4 x float> @f(<4 x float> %position, i32 %lane) {
  %across = call <4 x float> @air.quad_shuffle_xor.v4f32(<4 x float> %position, i16 3)
  %x = extractelement <4 x float> %position, i32 0
  %sum = call float @air.quad_sum.f32(float %x)
  %greatest = call i32 @air.simd_max.u.i32(i32 %lane)
  %own = and i32 %lane, %greatest
  %number = uitofp i32 %own to float
  %three = insertelement <4 x float> %across, float %sum, i32 2
  %four = insertelement <4 x float> %three, float %number, i32 3
  ret <4 x float> %four
}

declare <4 x float> @air.quad_shuffle_xor.v4f32(<4 x float>, i16)
declare float @air.quad_sum.f32(float)
declare i32 @air.simd_max.u.i32(i32)

!air.fragment = !{!0}
!0 = !{ptr @f, !{!1}, !{!2, !3}}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!2 = !{i32 0, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4"}
!3 = !{i32 1, !"air.thread_index_in_quadgroup", !"air.arg_type_name", !"uint"}
