; A padded convolution reads four neighbours from `i - pad` on, and discards those before the buffer.
; The others must be right, although the loads are merged. The sums are 1+2, 1+2+4, 1+2+4+8, 2+4+8+16.
; RUN: run --engine vulkan --grid 4 --threadgroup 4 --buffer x=u8:1,2,4,8,16,32,64,128 --buffer y=u32:2,2,2,2 --print y:u32
; EACH: targets
; CHECK: 3 7 15 30

define internal i32 @tap(ptr addrspace(1) %x, i32 %first, i32 %step) {
  %at = add nsw i32 %first, %step
  %pointer = getelementptr i8, ptr addrspace(1) %x, i32 %at
  %byte = load i8, ptr addrspace(1) %pointer
  %word = zext i8 %byte to i32
  %is_inside = icmp sge i32 %at, 0
  %value = select i1 %is_inside, i32 %word, i32 0
  ret i32 %value
}

define void @k(ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %i) {
  %own = getelementptr i32, ptr addrspace(1) %y, i32 %i
  %pad = load i32, ptr addrspace(1) %own
  %first = sub i32 %i, %pad
  %a = call i32 @tap(ptr addrspace(1) %x, i32 %first, i32 0)
  %b = call i32 @tap(ptr addrspace(1) %x, i32 %first, i32 1)
  %c = call i32 @tap(ptr addrspace(1) %x, i32 %first, i32 2)
  %d = call i32 @tap(ptr addrspace(1) %x, i32 %first, i32 3)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  store i32 %sum, ptr addrspace(1) %own
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"x"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"y"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
