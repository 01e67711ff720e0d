; Textures and samplers as options give them. `copy` samples at (u, v), and `level` at a given level.
; RUN: render --fragment copy --color 0=r32float,4x1 --texture t=r32float,2x1:f32:0,8 --sampler s=linear --print 0
; CHECK: 0 2 6 8
; RUN: render --fragment copy --color 0=r32float,4x1 --texture 0=r32float,2x1:f32:0,8 --sampler fragment.0=linear,repeat --print 0
; CHECK: 2 2 6 6

; One texel fills a texture, and an sRGB texture is read as linear light: 188 is about a half.
; RUN: render --fragment copy --color 0=rgba32float,2x2 --texture t=rgba8unorm_srgb,3x3:u8:188,0,255,51 --sampler s=nearest --print 0@1,1
; CHECK-NEAR: 0.004 0.5029 0 1 0.2

; Levels that are not given are the means of the one before.
; RUN: render --fragment level --color 0=r32float,2x1 --texture t=r32float,4x1,levels=3:f32:0,2,4,10 --sampler s=mip=nearest --buffer lod=f32:1 --print 0
; CHECK: 1 7

; RUN: render --fragment copy --size 1x1 --sampler s=nearest --print 0
; REFUSED: the fragment function uses texture 0 (`t`), which the draw lacks
; RUN: render --fragment copy --size 1x1 --texture t=rgba8unorm,1x1 --print 0
; REFUSED: the fragment function uses sampler 0 (`s`), which the draw lacks
; RUN: render --fragment copy --size 1x1 --texture t=r32uint,1x1 --sampler s=nearest --print 0
; REFUSED: texture 0 (`t`): it needs a float format, and is r32uint,1x1
; RUN: render --fragment copy --size 1x1 --texture t=r8unorm,2x2,layers=6 --sampler s=nearest --print 0
; REFUSED: it needs layers=1
; RUN: render --engine reference --fragment copy --texture t=r8unorm,2x2:u8:1,2,3 --print 0
; REFUSED: r8unorm,2x2 takes 4 bytes, or 1 for one texel throughout, and has 3
; RUN: render --engine reference --fragment copy --texture t=rgba9,2x2 --print 0
; REFUSED: `rgba9` is not a format
; RUN: render --engine reference --fragment copy --texture t=rgba32float,99999x99999x99999 --print 0
; REFUSED: past the limit
; RUN: render --engine reference --fragment copy --texture t=r8unorm,2x2,levels=3 --print 0
; REFUSED: has room for 2 levels
; RUN: render --engine reference --fragment copy --texture photo=r8unorm,2x2 --print 0
; REFUSED: there is no texture `photo`; the function has 0 `t`
; RUN: render --engine reference --fragment copy --sampler s=smooth --print 0
; REFUSED: a sampler has no `smooth`
; RUN: render --engine reference --print 0
; REFUSED: --fragment must name one of `copy`, `level`

define <4 x float> @copy(<2 x float> %uv, ptr addrspace(1) %t, ptr addrspace(2) %s) {
  %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) %s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  ret <4 x float> %texel
}

define <4 x float> @level(<2 x float> %uv, ptr addrspace(1) %t, ptr addrspace(2) %s, ptr addrspace(2) %lod) {
  %level = load float, ptr addrspace(2) %lod, align 4
  %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) %s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 true, float %level, i32 0)
  ret <4 x float> %texel
}

declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, i32)

!air.fragment = !{!0, !1}
!0 = !{ptr @copy, !2, !4}
!1 = !{ptr @level, !2, !5}
!2 = !{!3}
!3 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!4 = !{!6, !7, !8}
!5 = !{!6, !7, !8, !9}
!6 = !{i32 0, !"air.fragment_input", !"generated(2uvDv2_f)", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!7 = !{i32 1, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"t"}
!8 = !{i32 2, !"air.sampler", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"sampler", !"air.arg_name", !"s"}
!9 = !{i32 3, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"float", !"air.arg_name", !"lod"}
