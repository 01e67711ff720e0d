; A tile of 2 by 2, from rows of 4, goes into one of 3 by 3. The rest of that is zeros.
; RUN: run --engine reference --grid 9 --threadgroup 9 --threadgroup-memory tile=48 --buffer in=u32:1..9 --buffer out=u32:99*9 --print out
; CHECK: 1 2 0 5 6 0 0 0 0

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %tile, i32 %i) {
  %events = alloca ptr
  %event = call ptr @air.simdgroup_async_copy_2d.p3i8.p1i8(i64 4, i64 4, ptr addrspace(3) %tile, i64 3, i64 1, <2 x i64> <i64 3, i64 3>, ptr addrspace(1) %in, i64 4, i64 1, <2 x i64> <i64 2, i64 2>, <2 x i64> zeroinitializer, i32 0)
  store ptr %event, ptr %events
  call void @air.wait_simdgroup_events(i32 1, ptr %events)
  %from = getelementptr i32, ptr addrspace(3) %tile, i32 %i
  %value = load i32, ptr addrspace(3) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %to
  ret void
}

declare ptr @air.simdgroup_async_copy_2d.p3i8.p1i8(i64, i64, ptr addrspace(3), i64, i64, <2 x i64>, ptr addrspace(1), i64, i64, <2 x i64>, <2 x i64>, i32)
declare void @air.wait_simdgroup_events(i32, ptr)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"tile"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
