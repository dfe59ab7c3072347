extends AnimatableBody3D

var _seconds := 0.0

@onready var _start := position


func _physics_process(delta: float) -> void:
	_seconds += delta
	transform = Transform3D(Basis(Vector3.UP, _seconds / 2), _start + Vector3(0, 0, 4 * cos(_seconds) - 4))
