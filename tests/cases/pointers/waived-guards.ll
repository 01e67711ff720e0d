; Each thread writes its index plus 1 to a column of five rows of 64, and then sums that column. With 64
; threads every index is in range, and the guards fold away. With 66, the last two threads stray into
; the next row, and at last out of the tile: those stores are skipped, and those loads give its last cell.
; The rows are written one at a time, from the last, so the first two columns end as 1 + 4 * 65 and
; 2 + 4 * 66, and the strays as 4 * 65 + 64 and 4 * 66 + 64.
; RUN: run --grid 64 --threadgroup 64 --buffer out=zeros:256 --print out:u32
; CHECK: 5 10 15 ... 315 320
; RUN: run --engine vulkan --grid 66 --threadgroup 66 --buffer out=zeros:264 --print out:u32
; EACH: targets
; CHECK: 261 266 15 ... 320 324 328
; RUN: fold
; CHECK-NOT: UMin

@tile = internal addrspace(3) global [320 x i32] undef

define void @k(ptr addrspace(1) %out, i32 %i) {
  %value = add i32 %i, 1
  %row4 = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 4, i32 %i
  store i32 %value, ptr addrspace(3) %row4
  call void @air.wg.barrier(i32 2, i32 1)
  %row3 = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 3, i32 %i
  store i32 %value, ptr addrspace(3) %row3
  call void @air.wg.barrier(i32 2, i32 1)
  %row2 = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 2, i32 %i
  store i32 %value, ptr addrspace(3) %row2
  call void @air.wg.barrier(i32 2, i32 1)
  %row1 = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 1, i32 %i
  store i32 %value, ptr addrspace(3) %row1
  call void @air.wg.barrier(i32 2, i32 1)
  %row0 = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 0, i32 %i
  store i32 %value, ptr addrspace(3) %row0
  call void @air.wg.barrier(i32 2, i32 1)
  %cell0 = load i32, ptr addrspace(3) %row0
  %cell1 = load i32, ptr addrspace(3) %row1
  %cell2 = load i32, ptr addrspace(3) %row2
  %cell3 = load i32, ptr addrspace(3) %row3
  %cell4 = load i32, ptr addrspace(3) %row4
  %sum1 = add i32 %cell0, %cell1
  %sum2 = add i32 %sum1, %cell2
  %sum3 = add i32 %sum2, %cell3
  %sum4 = add i32 %sum3, %cell4
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum4, ptr addrspace(1) %to
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_index_in_threadgroup"}
