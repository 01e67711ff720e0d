; Pointers kept in an array that is indexed at run time, in thread and in threadgroup memory.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer a=u32:1,2 --buffer b=u32:10,20 --buffer out=zeros:8 --print out:u32
; CHECK: 21 21

@shared = internal addrspace(3) global [2 x ptr addrspace(1)] undef

define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out, i32 %tid) {
  %own = alloca [2 x ptr addrspace(1)]
  store ptr addrspace(1) %a, ptr %own
  %b1 = getelementptr i32, ptr addrspace(1) %b, i64 1
  %second = getelementptr ptr addrspace(1), ptr %own, i64 1
  store ptr addrspace(1) %b1, ptr %second
  %slot = getelementptr ptr addrspace(1), ptr %own, i32 %tid
  %mine = load ptr addrspace(1), ptr %slot
  %post = getelementptr ptr addrspace(1), ptr addrspace(3) @shared, i32 %tid
  store ptr addrspace(1) %mine, ptr addrspace(3) %post
  call void @air.wg.barrier(i32 2, i32 1)
  %other = xor i32 %tid, 1
  %pick = getelementptr ptr addrspace(1), ptr addrspace(3) @shared, i32 %other
  %theirs = load ptr addrspace(1), ptr addrspace(3) %pick
  %x = load i32, ptr addrspace(1) %mine
  %y = load i32, ptr addrspace(1) %theirs
  %sum = add i32 %x, %y
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %sum, ptr addrspace(1) %o
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"a"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"b"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
