; An array of buffers takes consecutive slots, and each element has a name.
; RUN: run --grid 2 --threadgroup 2 --buffer parts[0]=u32:5 --buffer parts[1]=u32:6 --buffer out=zeros:8 --print out:u32
; RUN: run --grid 2 --threadgroup 2 --buffer 3=u32:5 --buffer 4=u32:6 --buffer 0=zeros:8 --print 0:u32
; CHECK: 5 6
; RUN: run --grid 2 --threadgroup 2 --buffer 3=u32:5 --buffer 0=zeros:8
; REFUSED: buffer 4 (`parts

define void @k([2 x ptr addrspace(1)] %parts, ptr addrspace(1) %out, i32 %i) {
  %first = extractvalue [2 x ptr addrspace(1)] %parts, 0
  %second = extractvalue [2 x ptr addrspace(1)] %parts, 1
  %is.first = icmp eq i32 %i, 0
  %part = select i1 %is.first, ptr addrspace(1) %first, ptr addrspace(1) %second
  %value = load i32, ptr addrspace(1) %part, align 4
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %at, align 4
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 3, i32 2, !"air.read", !"air.address_space", i32 1, !"air.arg_name", !"parts"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
