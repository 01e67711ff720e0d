; Samples and reads on every shape. Each texel holds its own number.
; RUN: run --grid 1 --threadgroup 1 --entry flat --texture row=r32float,4:f32:0..4 --texture rows=r32float,4,layers=2:f32:0..8 \
;   --texture volume=r32float,2x2x2:f32:0..8 --texture list=r32float,5:f32:0..5 --buffer out=zeros:28 --print out:f32
; CHECK: 2 3 5 6 6 5 4
; RUN: run --grid 1 --threadgroup 1 --entry several --texture ms=r32float,2x1,samples=4:f32:0..8 \
;   --texture layered=r32float,2x1,layers=2,samples=4:f32:0..16 --buffer out=zeros:8 --print out:f32
; CHECK: 6 11
; RUN: run --grid 1 --threadgroup 1 --entry sizes --texture layered=r32float,8x4,layers=3,levels=4 --texture volume=r32float,2x4x8 \
;   --texture cubes=r32float,4x4,layers=12 --texture ms=r32float,2x1,samples=4 --texture list=r32float,5 \
;   --texture written=r32float,8x6 --buffer out=zeros:44 --print out:u32
; CHECK: 8 2 3 4 8 2 4 2 5 3 0

@s = internal addrspace(2) constant i64 34901797600493641 ; edge

define void @flat(ptr addrspace(1) %row, ptr addrspace(1) %rows, ptr addrspace(1) %volume, ptr addrspace(1) %list, ptr addrspace(1) %out) {
  %a = call <4 x float> @air.sample_texture_1d.v4f32(ptr addrspace(1) %row, ptr addrspace(2) @s, float 0.625, i1 false, i32 0, i1 false, float 0.0, i32 0)
  %a.r = extractelement <4 x float> %a, i32 0
  store float %a.r, ptr addrspace(1) %out
  %b = call <4 x float> @air.read_texture_1d.v4f32(ptr addrspace(1) %row, i32 3, i32 0, i32 1)
  %b.r = extractelement <4 x float> %b, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %b.r, ptr addrspace(1) %out1
  %c = call <4 x float> @air.sample_texture_1d_array.v4f32(ptr addrspace(1) %rows, ptr addrspace(2) @s, float 0.375, i32 1, i1 false, i32 0, i1 false, float 0.0, i32 0)
  %c.r = extractelement <4 x float> %c, i32 0
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %c.r, ptr addrspace(1) %out2
  %d = call <4 x float> @air.read_texture_1d_array.v4f32(ptr addrspace(1) %rows, i32 2, i32 1, i32 0, i32 1)
  %d.r = extractelement <4 x float> %d, i32 0
  %out3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store float %d.r, ptr addrspace(1) %out3
  %e = call <4 x float> @air.sample_texture_3d.v4f32(ptr addrspace(1) %volume, ptr addrspace(2) @s, <3 x float> <float 0.25, float 0.75, float 0.25>, i1 true, <3 x i32> <i32 0, i32 0, i32 1>, i1 false, float 0.0, i32 0)
  %e.r = extractelement <4 x float> %e, i32 0
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %e.r, ptr addrspace(1) %out4
  %f = call <4 x float> @air.read_texture_3d.v4f32(ptr addrspace(1) %volume, <3 x i32> <i32 1, i32 0, i32 1>, i32 0, i32 1)
  %f.r = extractelement <4 x float> %f, i32 0
  %out5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store float %f.r, ptr addrspace(1) %out5
  %g = call <4 x float> @air.read_texture_buffer_1d.v4f32(ptr addrspace(1) %list, i32 4, i32 1)
  %g.r = extractelement <4 x float> %g, i32 0
  %out6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  store float %g.r, ptr addrspace(1) %out6
  ret void
}

define void @several(ptr addrspace(1) %ms, ptr addrspace(1) %layered, ptr addrspace(1) %out) {
  %a = call <4 x float> @air.read_texture_2d_ms.v4f32(ptr addrspace(1) %ms, <2 x i32> <i32 1, i32 0>, i32 2, i32 1)
  %a.r = extractelement <4 x float> %a, i32 0
  store float %a.r, ptr addrspace(1) %out
  %b = call <4 x float> @air.read_texture_2d_ms_array.v4f32(ptr addrspace(1) %layered, <2 x i32> <i32 0, i32 0>, i32 1, i32 3, i32 1)
  %b.r = extractelement <4 x float> %b, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %b.r, ptr addrspace(1) %out1
  ret void
}

define void @sizes(ptr addrspace(1) %layered, ptr addrspace(1) %volume, ptr addrspace(1) %cubes, ptr addrspace(1) %ms, ptr addrspace(1) %list, ptr addrspace(1) %written, ptr addrspace(1) %out) {
  %a = call i32 @air.get_width_texture_2d_array(ptr addrspace(1) %layered, i32 0)
  store i32 %a, ptr addrspace(1) %out, align 4
  %b = call i32 @air.get_height_texture_2d_array(ptr addrspace(1) %layered, i32 1)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %out1, align 4
  %c = call i32 @air.get_array_size_texture_2d_array(ptr addrspace(1) %layered)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %c, ptr addrspace(1) %out2, align 4
  %d = call i32 @air.get_num_mip_levels_texture_2d_array(ptr addrspace(1) %layered)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %d, ptr addrspace(1) %out3, align 4
  %e = call i32 @air.get_depth_texture_3d(ptr addrspace(1) %volume, i32 0)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %e, ptr addrspace(1) %out4, align 4
  %f = call i32 @air.get_array_size_texture_cube_array(ptr addrspace(1) %cubes)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store i32 %f, ptr addrspace(1) %out5, align 4
  %g = call i32 @air.get_num_samples_texture_2d_ms(ptr addrspace(1) %ms)
  %out6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  store i32 %g, ptr addrspace(1) %out6, align 4
  %h = call i32 @air.get_width_texture_2d_ms(ptr addrspace(1) %ms)
  %out7 = getelementptr i32, ptr addrspace(1) %out, i32 7
  store i32 %h, ptr addrspace(1) %out7, align 4
  %i = call i32 @air.get_width_texture_buffer_1d(ptr addrspace(1) %list)
  %out8 = getelementptr i32, ptr addrspace(1) %out, i32 8
  store i32 %i, ptr addrspace(1) %out8, align 4
  %j = call i32 @air.get_height_texture_2d(ptr addrspace(1) %written, i32 1)
  %out9 = getelementptr i32, ptr addrspace(1) %out, i32 9
  store i32 %j, ptr addrspace(1) %out9, align 4
  %null = call i1 @air.is_null_texture_3d(ptr addrspace(1) %volume)
  %k = zext i1 %null to i32
  %out10 = getelementptr i32, ptr addrspace(1) %out, i32 10
  store i32 %k, ptr addrspace(1) %out10, align 4
  ret void
}

declare <4 x float> @air.sample_texture_1d.v4f32(ptr addrspace(1), ptr addrspace(2), float, i1, i32, i1, float, i32)
declare <4 x float> @air.read_texture_1d.v4f32(ptr addrspace(1), i32, i32, i32)
declare <4 x float> @air.sample_texture_1d_array.v4f32(ptr addrspace(1), ptr addrspace(2), float, i32, i1, i32, i1, float, i32)
declare <4 x float> @air.read_texture_1d_array.v4f32(ptr addrspace(1), i32, i32, i32, i32)
declare <4 x float> @air.sample_texture_3d.v4f32(ptr addrspace(1), ptr addrspace(2), <3 x float>, i1, <3 x i32>, i1, float, i32)
declare <4 x float> @air.read_texture_3d.v4f32(ptr addrspace(1), <3 x i32>, i32, i32)
declare <4 x float> @air.read_texture_buffer_1d.v4f32(ptr addrspace(1), i32, i32)
declare <4 x float> @air.read_texture_2d_ms.v4f32(ptr addrspace(1), <2 x i32>, i32, i32)
declare <4 x float> @air.read_texture_2d_ms_array.v4f32(ptr addrspace(1), <2 x i32>, i32, i32, i32)
declare i32 @air.get_width_texture_2d_array(ptr addrspace(1), i32)
declare i32 @air.get_height_texture_2d_array(ptr addrspace(1), i32)
declare i32 @air.get_array_size_texture_2d_array(ptr addrspace(1))
declare i32 @air.get_num_mip_levels_texture_2d_array(ptr addrspace(1))
declare i32 @air.get_depth_texture_3d(ptr addrspace(1), i32)
declare i32 @air.get_array_size_texture_cube_array(ptr addrspace(1))
declare i32 @air.get_num_samples_texture_2d_ms(ptr addrspace(1))
declare i32 @air.get_width_texture_2d_ms(ptr addrspace(1))
declare i32 @air.get_width_texture_buffer_1d(ptr addrspace(1))
declare i32 @air.get_height_texture_2d(ptr addrspace(1), i32)
declare i1 @air.is_null_texture_3d(ptr addrspace(1))

!air.sampler_states = !{!0}
!air.kernel = !{!8, !13, !22}
!0 = !{!"air.sampler_state", ptr addrspace(2) @s}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture1d<float, sample>", !"air.arg_name", !"row"}
!2 = !{i32 1, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.sample", !"air.arg_type_name", !"texture1d_array<float, sample>", !"air.arg_name", !"rows"}
!3 = !{i32 2, !"air.texture", !"air.location_index", i32 2, i32 1, !"air.sample", !"air.arg_type_name", !"texture3d<float, sample>", !"air.arg_name", !"volume"}
!4 = !{i32 3, !"air.texture", !"air.location_index", i32 3, i32 1, !"air.read", !"air.arg_type_name", !"texture_buffer<float, read>", !"air.arg_name", !"list"}
!5 = !{i32 4, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!6 = !{}
!7 = !{!1, !2, !3, !4, !5}
!8 = !{ptr @flat, !6, !7}
!9 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"texture2d_ms<float, read>", !"air.arg_name", !"ms"}
!10 = !{i32 1, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.read", !"air.arg_type_name", !"texture2d_ms_array<float, read>", !"air.arg_name", !"layered"}
!11 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!12 = !{!9, !10, !11}
!13 = !{ptr @several, !6, !12}
!14 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d_array<float, sample>", !"air.arg_name", !"layered"}
!15 = !{i32 1, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.read", !"air.arg_type_name", !"texture3d<float, read>", !"air.arg_name", !"volume"}
!16 = !{i32 2, !"air.texture", !"air.location_index", i32 2, i32 1, !"air.sample", !"air.arg_type_name", !"texturecube_array<float, sample>", !"air.arg_name", !"cubes"}
!17 = !{i32 3, !"air.texture", !"air.location_index", i32 3, i32 1, !"air.read", !"air.arg_type_name", !"texture2d_ms<float, read>", !"air.arg_name", !"ms"}
!18 = !{i32 4, !"air.texture", !"air.location_index", i32 4, i32 1, !"air.read", !"air.arg_type_name", !"texture_buffer<float, read>", !"air.arg_name", !"list"}
!19 = !{i32 5, !"air.texture", !"air.location_index", i32 5, i32 1, !"air.write", !"air.arg_type_name", !"texture2d<float, write>", !"air.arg_name", !"written"}
!20 = !{i32 6, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!21 = !{!14, !15, !16, !17, !18, !19, !20}
!22 = !{ptr @sizes, !6, !21}
