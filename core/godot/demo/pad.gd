extends Area3D


func _ready() -> void:
	body_entered.connect(_throw)


func _throw(body: Node3D) -> void:
	if body is GardarikiCharacter:
		body.launch(Vector3(0, 15, -3))
