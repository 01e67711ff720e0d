; RUN: run --entry count --grid 40 --threadgroup 8 --texture t=r32sint,3x1 --print-texture t
; CHECK: 780 -39 0
; A compare-exchange that fails gives back what it found.
; RUN: run --grid 1 --threadgroup 1 --entry exchange --texture t=r32uint,1:u32:5 --buffer out=zeros:16 --print out:u32
; CHECK: 0 5 1 9
; Apple's compiler adds an offset to the coordinate, and puts the texel of a store first.
; RUN: run --grid 1 --threadgroup 1 --entry offsets --texture t=r32sint,3x1 --print-texture t
; CHECK: 7 10 4

define void @count(ptr addrspace(1) %t, i32 %i) {
  %up = insertelement <4 x i32> zeroinitializer, i32 %i, i32 0
  %down = sub <4 x i32> zeroinitializer, %up
  %a = call <4 x i32> @air.atomic_fetch_add_explicit_texture_2d.s.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 0, i32 0>, <4 x i32> %up, i32 0, i32 3)
  %b = call <4 x i32> @air.atomic_fetch_min_explicit_texture_2d.s.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, <4 x i32> %down, i32 0, i32 3)
  ret void
}

define void @exchange(ptr addrspace(1) %t, ptr addrspace(1) %out) {
  %expected = alloca <4 x i32>
  store <4 x i32> <i32 4, i32 0, i32 0, i32 0>, ptr %expected
  %first = call i1 @air.atomic_compare_exchange_weak_explicit_texture_buffer_1d.u.v4i32(ptr addrspace(1) %t, i32 0, ptr %expected, <4 x i32> <i32 8, i32 0, i32 0, i32 0>, i32 0, i32 0, i32 3)
  %failed = zext i1 %first to i32
  store i32 %failed, ptr addrspace(1) %out, align 4
  %found = load i32, ptr %expected
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %found, ptr addrspace(1) %out1, align 4
  %second = call i1 @air.atomic_compare_exchange_weak_explicit_texture_buffer_1d.u.v4i32(ptr addrspace(1) %t, i32 0, ptr %expected, <4 x i32> <i32 9, i32 0, i32 0, i32 0>, i32 0, i32 0, i32 3)
  %passed = zext i1 %second to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %passed, ptr addrspace(1) %out2, align 4
  %now = call <4 x i32> @air.atomic_load_explicit_texture_buffer_1d.u.v4i32(ptr addrspace(1) %t, i32 0, i32 0, i32 3)
  %now.r = extractelement <4 x i32> %now, i32 0
  %out3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %now.r, ptr addrspace(1) %out3
  ret void
}

define void @offsets(ptr addrspace(1) %t) {
  call void @air.atomic_store_explicit_texture_2d.s.v4i32(ptr addrspace(1) %t, <4 x i32> <i32 7, i32 0, i32 0, i32 0>, <2 x i32> <i32 0, i32 0>, <2 x i32> zeroinitializer, i32 0, i32 3)
  call void @air.atomic_store_explicit_texture_2d.s.v4i32(ptr addrspace(1) %t, <4 x i32> <i32 3, i32 0, i32 0, i32 0>, <2 x i32> <i32 0, i32 0>, <2 x i32> <i32 1, i32 0>, i32 0, i32 3)
  %seven = call <4 x i32> @air.atomic_load_explicit_texture_2d.s.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 2, i32 0>, <2 x i32> <i32 -2, i32 0>, i32 0, i32 3)
  %first = shufflevector <4 x i32> %seven, <4 x i32> undef, <4 x i32> zeroinitializer
  %a = call <4 x i32> @air.atomic_fetch_add_explicit_texture_2d.i16.s.v4i32(ptr addrspace(1) %t, <2 x i16> <i16 1, i16 0>, <2 x i16> zeroinitializer, <4 x i32> %first, i32 0, i32 3)
  %expected = alloca <4 x i32>
  store <4 x i32> zeroinitializer, ptr %expected
  %b = call i1 @air.atomic_compare_exchange_weak_explicit_texture_2d.s.v4i32(ptr addrspace(1) %t, <2 x i32> <i32 1, i32 0>, <2 x i32> <i32 1, i32 0>, ptr %expected, <4 x i32> <i32 4, i32 0, i32 0, i32 0>, i32 0, i32 0, i32 3)
  ret void
}

declare void @air.atomic_store_explicit_texture_2d.s.v4i32(ptr addrspace(1), <4 x i32>, <2 x i32>, <2 x i32>, i32, i32)
declare <4 x i32> @air.atomic_load_explicit_texture_2d.s.v4i32(ptr addrspace(1), <2 x i32>, <2 x i32>, i32, i32)
declare <4 x i32> @air.atomic_fetch_add_explicit_texture_2d.i16.s.v4i32(ptr addrspace(1), <2 x i16>, <2 x i16>, <4 x i32>, i32, i32)
declare i1 @air.atomic_compare_exchange_weak_explicit_texture_2d.s.v4i32(ptr addrspace(1), <2 x i32>, <2 x i32>, ptr, <4 x i32>, i32, i32, i32)
declare <4 x i32> @air.atomic_fetch_add_explicit_texture_2d.s.v4i32(ptr addrspace(1), <2 x i32>, <4 x i32>, i32, i32)
declare <4 x i32> @air.atomic_fetch_min_explicit_texture_2d.s.v4i32(ptr addrspace(1), <2 x i32>, <4 x i32>, i32, i32)
declare i1 @air.atomic_compare_exchange_weak_explicit_texture_buffer_1d.u.v4i32(ptr addrspace(1), i32, ptr, <4 x i32>, i32, i32, i32)
declare <4 x i32> @air.atomic_load_explicit_texture_buffer_1d.u.v4i32(ptr addrspace(1), i32, i32, i32)

!air.kernel = !{!4, !8, !9}
!0 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"texture2d<int, read_write>", !"air.arg_name", !"t"}
!1 = !{i32 1, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!2 = !{}
!3 = !{!0, !1}
!4 = !{ptr @count, !2, !3}
!5 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"texture_buffer<uint, read_write>", !"air.arg_name", !"t"}
!6 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!7 = !{!5, !6}
!8 = !{ptr @exchange, !2, !7}
!9 = !{ptr @offsets, !2, !{!0}}
