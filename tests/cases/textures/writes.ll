; A texel's type does not decide the format: one module writes to any of these.
; RUN: run --grid 1 --threadgroup 1 --entry color --texture t=rgba8unorm,2x1 --print-texture t
; CHECK: 0,0,0,0 255,0,64,255
; RUN: run --grid 1 --threadgroup 1 --entry color --texture t=rgba16float,2x1 --print-texture t
; EACH: portable
; CHECK: 0,0,0,0 2,-1,0.25,1
; RUN: run --grid 1 --threadgroup 1 --entry color --texture t=r32float,2x1 --print-texture t
; CHECK: 0 2
; RUN: translate --entry color
; CHECK: NonReadable
; CHECK: OpTypeImage ... 2 Unknown
;
; Short texels keep their sign, and a thread sees its own write after a fence.
; RUN: run --grid 1 --threadgroup 1 --entry again --texture t=r16sint,3x1:i16:-5,0,0 --print-texture t
; EACH: portable
; CHECK: -5 -10 -20
;
; RUN: run --grid 1 --threadgroup 1 --entry shapes --texture cubes=r32uint,1x1,layers=12 --texture volume=r32uint,1x1x2 --texture list=r32uint,3 \
;   --print-texture cubes@0,0,8 --print-texture volume@0,0,1 --print-texture list
; CHECK: 7
; CHECK: 8
; CHECK: 0 0 9
;
; A write to a level takes a view for each level.
; RUN: run --grid 1 --threadgroup 1 --entry level --texture t=r32uint,8x2,levels=3 --buffer in=u32:2 --buffer out=zeros:12 --print out:u32
; CHECK: 5 0 3

define void @color(ptr addrspace(1) %t) {
  call void @air.write_texture_2d.i16.v4f16(ptr addrspace(1) %t, <2 x i16> <i16 1, i16 0>, <4 x half> <half 2.0, half -1.0, half 0.25, half 1.0>, i16 0, i32 2)
  ret void
}

define void @again(ptr addrspace(1) %t) {
  %a = call <4 x i16> @air.read_texture_2d.s.v4i16(ptr addrspace(1) %t, <2 x i32> <i32 0, i32 0>, i32 0, i32 3)
  %b = add <4 x i16> %a, %a
  call void @air.write_texture_2d.s.v4i16(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, <4 x i16> %b, i32 0, i32 3)
  call void @air.fence_texture_2d(ptr addrspace(1) %t)
  %c = call <4 x i16> @air.read_texture_2d.s.v4i16(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, i32 0, i32 3)
  %d = add <4 x i16> %c, %c
  call void @air.write_texture_2d.s.v4i16(ptr addrspace(1) %t, <2 x i32> <i32 2, i32 0>, <4 x i16> %d, i32 0, i32 3)
  ret void
}

define void @shapes(ptr addrspace(1) %cubes, ptr addrspace(1) %volume, ptr addrspace(1) %list) {
  call void @air.write_texture_cube_array.u.v4i32(ptr addrspace(1) %cubes, <2 x i32> zeroinitializer, i32 2, i32 1, <4 x i32> <i32 7, i32 0, i32 0, i32 0>, i32 0, i32 2)
  call void @air.write_texture_3d.u.v4i32(ptr addrspace(1) %volume, <3 x i32> <i32 0, i32 0, i32 1>, <4 x i32> <i32 8, i32 0, i32 0, i32 0>, i32 0, i32 2)
  call void @air.write_texture_buffer_1d.u.v4i32(ptr addrspace(1) %list, i32 2, <4 x i32> <i32 9, i32 0, i32 0, i32 0>, i32 2)
  ret void
}

define void @level(ptr addrspace(1) %t, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %level = load i32, ptr addrspace(1) %in
  call void @air.write_texture_2d.u.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, <4 x i32> <i32 5, i32 0, i32 0, i32 0>, i32 %level, i32 3)
  call void @air.fence_texture_2d(ptr addrspace(1) %t)
  %there = call <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, i32 2, i32 3)
  %there.r = extractelement <4 x i32> %there, i32 0
  store i32 %there.r, ptr addrspace(1) %out
  %first = call <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, i32 0, i32 3)
  %first.r = extractelement <4 x i32> %first, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %first.r, ptr addrspace(1) %out1
  %count = call i32 @air.get_num_mip_levels_texture_2d(ptr addrspace(1) %t)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %count, ptr addrspace(1) %out2, align 4
  ret void
}

declare void @air.write_texture_2d.i16.v4f16(ptr addrspace(1), <2 x i16>, <4 x half>, i16, i32)
declare <4 x i16> @air.read_texture_2d.s.v4i16(ptr addrspace(1), <2 x i32>, i32, i32)
declare void @air.write_texture_2d.s.v4i16(ptr addrspace(1), <2 x i32>, <4 x i16>, i32, i32)
declare void @air.fence_texture_2d(ptr addrspace(1))
declare void @air.write_texture_cube_array.u.v4i32(ptr addrspace(1), <2 x i32>, i32, i32, <4 x i32>, i32, i32)
declare void @air.write_texture_3d.u.v4i32(ptr addrspace(1), <3 x i32>, <4 x i32>, i32, i32)
declare void @air.write_texture_buffer_1d.u.v4i32(ptr addrspace(1), i32, <4 x i32>, i32)
declare void @air.write_texture_2d.u.v4i32(ptr addrspace(1), <2 x i32>, <4 x i32>, i32, i32)
declare <4 x i32> @air.read_texture_2d.u.v4i32(ptr addrspace(1), <2 x i32>, i32, i32)
declare i32 @air.get_num_mip_levels_texture_2d(ptr addrspace(1))

!air.kernel = !{!3, !6, !11, !16}
!0 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.write", !"air.arg_type_name", !"texture2d<half, write>", !"air.arg_name", !"t"}
!1 = !{}
!2 = !{!0}
!3 = !{ptr @color, !1, !2}
!4 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"texture2d<short, read_write>", !"air.arg_name", !"t"}
!5 = !{!4}
!6 = !{ptr @again, !1, !5}
!7 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.write", !"air.arg_type_name", !"texturecube_array<uint, write>", !"air.arg_name", !"cubes"}
!8 = !{i32 1, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.write", !"air.arg_type_name", !"texture3d<uint, write>", !"air.arg_name", !"volume"}
!9 = !{i32 2, !"air.texture", !"air.location_index", i32 2, i32 1, !"air.write", !"air.arg_type_name", !"texture_buffer<uint, write>", !"air.arg_name", !"list"}
!10 = !{!7, !8, !9}
!11 = !{ptr @shapes, !1, !10}
!12 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"texture2d<uint, read_write>", !"air.arg_name", !"t"}
!13 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"in"}
!14 = !{i32 2, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!15 = !{!12, !13, !14}
!16 = !{ptr @level, !1, !15}
