; Threadgroup memory that is written by halves and read by vectors gets a view for each. Its neighbours,
; one fixed and one whose length the launch sets, must keep their own bytes. Thread i writes i + 1 to
; the halves, i + 11 to the bytes and i + 21 to the words.
; RUN: run --grid 8 --threadgroup 8 --threadgroup-memory 0=32 --buffer out=zeros:32 --print out:u32
; EACH: pointers targets lanes
; CHECK: 131073 262147 393221 524295 235736075 303108111 21 28
; RUN: translate
; CHECK: OpCapability WorkgroupMemoryExplicitLayoutKHR
; CHECK: Aliased
; RUN: translate --target portable
; CHECK-NOT: ExplicitLayout

@halves = internal addrspace(3) global [8 x i16] undef, align 16
@bytes = internal addrspace(3) global [9 x i8] undef, align 4

define void @k(ptr addrspace(1) %out, ptr addrspace(3) %words, i32 %i) {
entry:
  %plus1 = add i32 %i, 1
  %plus11 = add i32 %i, 11
  %plus21 = add i32 %i, 21
  %half = trunc i32 %plus1 to i16
  %byte = trunc i32 %plus11 to i8
  %to_half = getelementptr i16, ptr addrspace(3) @halves, i32 %i
  %to_byte = getelementptr i8, ptr addrspace(3) @bytes, i32 %i
  %to_word = getelementptr i32, ptr addrspace(3) %words, i32 %i
  store i16 %half, ptr addrspace(3) %to_half
  store i8 %byte, ptr addrspace(3) %to_byte
  store i32 %plus21, ptr addrspace(3) %to_word
  call void @air.wg.barrier(i32 2, i32 1)
  %is_first = icmp eq i32 %i, 0
  br i1 %is_first, label %report, label %end
report:
  %a = load <4 x i32>, ptr addrspace(3) @halves, align 16
  %b = load <2 x i32>, ptr addrspace(3) @bytes, align 4
  %c = load i32, ptr addrspace(3) %words
  %last = getelementptr i32, ptr addrspace(3) %words, i32 7
  %d = load i32, ptr addrspace(3) %last
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  %out6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  %out7 = getelementptr i32, ptr addrspace(1) %out, i32 7
  store <4 x i32> %a, ptr addrspace(1) %out
  store <2 x i32> %b, ptr addrspace(1) %out4
  store i32 %c, ptr addrspace(1) %out6
  store i32 %d, ptr addrspace(1) %out7
  br label %end
end:
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 3, !"air.arg_name", !"words"}
!3 = !{i32 2, !"air.thread_index_in_threadgroup"}
